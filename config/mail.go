package config

// Mail names the SMTP server. Without a Host, no mail is sent.
type Mail struct {
	Host string `toml:"host"`
	Port int    `toml:"port"`
	// TLS is "starttls", "implicit" or "none". Without it, port 465 is implicit and any other uses STARTTLS.
	TLS      string `toml:"tls"`
	Username string `toml:"username"`
	Password string `toml:"password"`
	From     string `toml:"from"`
	CAFile   string `toml:"ca_file"`
}

// IsSet reports whether there is a server to send through.
func (m Mail) IsSet() bool { return m.Host != "" }
