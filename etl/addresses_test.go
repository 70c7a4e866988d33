package etl_test

import (
	"archive/zip"
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/etl"
)

func (s *site) loadFolderAndList(selection string) (rows []string) {
	_, err := etl.Load(s.Context(), s.project, []string{s.folder}, s.options)
	require.NoError(s, err)
	require.NoError(s, s.project.DB.Scan(s.Context(), "SELECT arraySort(groupArray(toString("+selection+"))) FROM events", nil, &rows))
	return rows
}

func TestAProjectsParametersTellPagesApartInFiles(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.project.PageParameters = []string{"id", "tab"}
	s.write("access.log", `203.0.113.5 - - [01/Mar/2025:10:00:00 +0000] "GET /p?tab=a+b&x=1&id=7 HTTP/1.1" 200 5 "-" "Mozilla/5.0 (X11; Linux x86_64) Firefox/120.0"`+"\n")
	s.write("segment.jsonl", `{"type":"page","userId":"u","timestamp":"2025-03-01T11:00:00Z",`+
		`"properties":{"path":"/","url":"https://a.example/?id=#/cart?tab=2"}}`+"\n")
	assert.Equal(t, []string{"/#/cart?tab=2", "/p?id=7&tab=a b"}, s.loadFolderAndList("page"))
}

func TestSegmentsTracksLeaveAnEventToItsOwnTable(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const header = "id,user_id,received_at,uuid_ts,event,event_text"
	const bought, left = "m1,ann,2025-03-01 10:00:00,,bought,Bought", "m2,ann,2025-03-01 11:00:00,,left,Left"
	s.write("tracks.csv", header+"\n"+bought+"\n"+left+"\n")
	s.write("bought.csv", header+",plan\n"+bought+",pro\n")
	assert.Equal(t, []string{"Bought pro", "Left "}, s.loadFolderAndList("concat(event, ' ', props['plan'])"))
}

func TestUmamisEventDataJoinsItsEvents(t *testing.T) {
	t.Parallel()
	files := map[string]string{}
	files["website_event.csv"] = "website_id,session_id,visit_id,event_id,url_path,event_type,event_name,created_at\n" +
		"w,v,s,e1,/,1,,2025-03-01 10:00:00\nw,v,s,e2,/,2,purchase,2025-03-01 10:01:00\n"
	files["event_data.csv"] = "website_id,session_id,event_id,data_key,string_value,number_value,created_at\n" +
		"w,v,e2,revenue,19.9000,19.9000,2025-03-01 10:01:00\nw,v,e2,currency,EUR,\\N,2025-03-01 10:01:00\n"
	files["session_data.csv"] = "website_id,session_id,data_key,string_value,number_value,distinct_id,created_at\n" +
		"w,v,plan,pro,\\N,ann,2025-03-01 10:00:30\n"
	unpacked, packed := newSite(t), newSite(t)
	var archive bytes.Buffer
	members := zip.NewWriter(&archive)
	for name, text := range files {
		unpacked.write(name, text)
		member, err := members.Create("export/" + name)
		require.NoError(t, err)
		_, err = member.Write([]byte(text))
		require.NoError(t, err)
	}
	require.NoError(t, members.Close())
	packed.write("export.zip", archive.String())
	for _, s := range []*site{unpacked, packed} {
		assert.Equal(t, []string{"page_view ann 0 ", "purchase ann 19.9 EUR"},
			s.loadFolderAndList("concatWithSeparator(' ', event, user_id, ifNull(value, 0), props['currency'])"))
	}
}
