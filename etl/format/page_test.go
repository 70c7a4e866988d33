package format_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"footfall/etl/format"
)

func visitOf(url, referrer string) string {
	return fmt.Sprintf(`{"type":"page","userId":"u","timestamp":"2025-03-01T10:00:00Z",`+
		`"context":{"page":{"url":%q,"referrer":%q}}}`+"\n", url, referrer)
}

// fieldsOf keeps the page, the channel and the properties of a described event.
func fieldsOf(described string) string {
	var kept []string
	for _, word := range strings.Fields(described)[1:] {
		if name, _, _ := strings.Cut(word, "="); name == "page" || name == "channel" || strings.HasPrefix(word, "utm_") {
			kept = append(kept, word)
		}
	}
	return strings.Join(kept, " ")
}

func TestAddressesGivePagesCampaignsAndChannels(t *testing.T) {
	const campaign = "utm_source=LinkedIn&utm_medium=cpc&utm_campaign=Sale%21&utm_term=red&utm_content=b"
	const kept = "channel=linkedin utm_source:LinkedIn utm_medium:cpc utm_campaign:Sale! utm_term:red utm_content:b"
	request := func(target, referrer string) string {
		return fmt.Sprintf(`203.0.113.5 - - [01/Mar/2025:10:00:00 +0000] "GET %s HTTP/1.1" 200 5 %q "Mozilla/5.0 (X11; Linux x86_64) Firefox/120.0"`+"\n",
			target, referrer)
	}
	styled := request("/a.css", "https://app.shop.co.uk/") + request("/b.css", "https://app.shop.co.uk/") +
		request("/a.css", "https://translate.search.example/")
	for text, want := range map[string]string{
		visitOf("https://shop.example/a?"+campaign, "https://search.example/"): "page=/a " + kept,
		visitOf("https://shop.example/#/cart?"+campaign, ""):                   "page=/#/cart " + kept,
		visitOf("https://shop.example/app?x=1#!/caf%C3%A9", ""):                "page=/app#!/café",
		visitOf("https://shop.example/#/", ""):                                 "page=/",
		visitOf("https://shop.example/a#prices", ""):                           "page=/a",
		visitOf("https://shop.example/#/access_token=secret&x=1", ""):          "page=/",
		visitOf("https://shop.example:8443/100%", ""):                          "page=/100%",
		visitOf("https://app.shop.co.uk/", "https://blog.shop.co.uk/x"):        "page=/",
		visitOf("https://shop.co.uk/", "https://News.co.uk/x"):                 "page=/ channel=news.co.uk",
		visitOf("https://ann.github.io/", "https://bob.github.io/"):            "page=/ channel=bob.github.io",
		visitOf("http://10.0.0.1/", "http://10.1.0.1/"):                        "page=/ channel=10.1.0.1",

		request("/a?"+campaign, "-"):                                                                            "page=/a " + kept,
		styled + request("/", "https://www.shop.co.uk/"):                                                        "page=/",
		styled + request("/", "https://www.search.example/"):                                                    "page=/ channel=www.search.example",
		"203.0.113.5,u,2025-03-01 10:00:00,/a?utm_term=x\n":                                                     "page=/a?utm_term=x utm_term:x",
		"203.0.113.5^A1740823200^Ah^A/b.gif?en=e_pv&u_ud=u&" + "p_url=http%3A%2F%2Fh%2Fa%3Futm_source%3DMail\n": "page=/a channel=mail utm_source:Mail",
	} {
		_, got := readAll(t, text, format.Options{})
		assert.Equal(t, want, fieldsOf(got[len(got)-1]), text)
	}
}
