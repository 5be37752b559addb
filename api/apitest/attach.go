package apitest

import "testing"

// Attach gives clients for a server that the test started in another way, and whose captcha is off.
func Attach(t testing.TB, url string) *Server {
	return &Server{URL: url, Settings: Settings{"auth.captcha": "false"}, t: t}
}
