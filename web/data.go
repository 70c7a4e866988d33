package web

func init() {
	Funcs["encodings"] = func() []string {
		return []string{"GBK", "Big5", "Shift_JIS", "EUC-KR", "Windows-1252", "Windows-1250", "Windows-1251", "UTF-16LE"}
	}
}
