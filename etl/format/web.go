package format

import (
	"strings"
	"unicode/utf8"
	"unsafe"
)

// unescape undoes one level of backslash escapes, as web servers write them.
func (p *Parser) unescape(text string) string {
	if strings.IndexByte(text, '\\') < 0 {
		return text
	}
	out, start := p.scratch, len(p.scratch)
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '\\' && i+1 < len(text) {
			if escape := strings.IndexByte(`"\/nrt`, text[i+1]); escape >= 0 {
				c, i = "\"\\/\n\r\t"[escape], i+1
			} else if code, ok := hexByte(text[i+2:]); ok && text[i+1] == 'x' {
				c, i = code, i+3
			}
		}
		out = append(out, c)
	}
	return p.keep(out, start, text)
}

// unquery decodes a value of a URL's query. A stray percent sign stays as it is.
func (p *Parser) unquery(text string) string {
	if strings.IndexByte(text, '%') < 0 && strings.IndexByte(text, '+') < 0 {
		return text
	}
	out, start := p.scratch, len(p.scratch)
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch c {
		case '+':
			c = ' '
		case '%':
			if code, ok := hexByte(text[i+1:]); ok {
				c, i = code, i+2
			}
		}
		out = append(out, c)
	}
	return strings.TrimSpace(p.keep(out, start, text))
}

// decodePath decodes a path's percent escapes, except those of signs that would change its meaning or not show.
func (p *Parser) decodePath(path string) string {
	if strings.IndexByte(path, '%') < 0 {
		return path
	}
	out, start := p.scratch, len(p.scratch)
	for i := 0; i < len(path); i++ {
		c := path[i]
		if code, ok := hexByte(path[i+1:]); ok && c == '%' && code >= ' ' && strings.IndexByte("/?#%\x7f", code) < 0 {
			c, i = code, i+2
		}
		out = append(out, c)
	}
	return p.keep(out, start, path)
}

// keep returns what was appended to the scratch memory, or the escaped text if that is not UTF-8.
func (p *Parser) keep(out []byte, start int, escaped string) string {
	if !utf8.Valid(out[start:]) {
		return escaped
	}
	p.scratch = out
	return unsafe.String(&out[start], len(out)-start)
}

func hexByte(text string) (code byte, ok bool) {
	if len(text) < 2 {
		return 0, false
	}
	for _, c := range []byte{text[0], text[1]} {
		switch {
		case c-'0' <= 9:
			code = code<<4 | (c - '0')
		case (c|0x20)-'a' <= 5:
			code = code<<4 | ((c | 0x20) - 'a' + 10)
		default:
			return 0, false
		}
	}
	return code, true
}

// splitURL takes apart a URL or a request's target.
func splitURL(url string) (host, path, query string) {
	url, _, _ = strings.Cut(url, "#")
	path, query, _ = strings.Cut(url, "?")
	if path == "" || path[0] == '/' {
		return "", path, query
	}
	_, rest, absolute := strings.Cut(path, "://")
	if !absolute {
		return "", path, query
	}
	if slash := strings.IndexByte(rest, '/'); slash >= 0 {
		host, path = rest[:slash], rest[slash:]
	} else {
		host, path = rest, "/"
	}
	if colon := strings.LastIndexByte(host, ':'); colon > strings.LastIndexByte(host, ']') {
		host = host[:colon]
	}
	return strings.ToLower(host), path, query
}

func (p *Parser) parameter(query, name string) string {
	for pair := range strings.SplitSeq(query, "&") {
		if key, text, _ := strings.Cut(pair, "="); key == name {
			return p.unquery(text)
		}
	}
	return ""
}
