package collect

import (
	"bytes"
	"net/http"
	"net/url"
)

// formOf reads the form in a request's body, or without a body in its address.
func formOf(sent *http.Request, r *request) url.Values {
	if len(r.body) == 0 {
		return sent.URL.Query()
	}
	form, _ := url.ParseQuery(string(r.body))
	return form
}

// unwrapData makes a form's value the body, which is JSON as it stands or in base64.
func (r *request) unwrapData(data string, memory *allowance) (err error) {
	if r.body = []byte(data); !isJSON(r.body) {
		r.body, err = memory.decode(data)
	}
	return err
}

func isJSON(body []byte) bool {
	body = bytes.TrimSpace(body)
	return len(body) > 0 && (body[0] == '{' || body[0] == '[')
}
