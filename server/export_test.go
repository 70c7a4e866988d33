package server

import "time"

// LimitDownloads lets one download run at a time, and shortens the waits.
func (s *Server) LimitDownloads(stall, wait time.Duration) {
	*s.site.downloads = downloads{turns: make(chan struct{}, 1), stall: stall, wait: wait}
}

// AwaitMail waits for the letters that follow an answer.
func (s *Server) AwaitMail() { s.mailing.Wait() }
