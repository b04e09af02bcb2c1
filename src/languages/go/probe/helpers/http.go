//go:build ignore

// Package helpers holds declarations that generator/serving.ts copies into the tests that need them, and into the probe.
package helpers

import (
	"net/http"
	"net/http/httptest"
	"strings"
)

// testRequest is a request to a handler. Keys are what earlier middleware has put in a Gin context.
type testRequest struct {
	Method, Target, Body string
	Header               map[string]string
	Keys                 map[string]interface{}
}

type testResponse struct {
	Status int
	Body   string
	Header http.Header
}

// serveRequest sends a request in process. A body is JSON unless a header says otherwise.
func serveRequest(req testRequest, handler http.Handler) testResponse {
	r := httptest.NewRequest(req.Method, req.Target, strings.NewReader(req.Body))
	r.Header.Set("Content-Type", "application/json")
	for name, value := range req.Header {
		r.Header.Set(name, value)
	}
	w := httptest.NewRecorder()
	handler.ServeHTTP(w, r)
	return testResponse{Status: w.Code, Body: strings.TrimSpace(w.Body.String()), Header: w.Result().Header}
}

func serveMux(req testRequest, register func(*http.ServeMux)) testResponse {
	mux := http.NewServeMux()
	register(mux)
	return serveRequest(req, mux)
}

func servePattern(pattern string, req testRequest, handler http.Handler) testResponse {
	return serveMux(req, func(mux *http.ServeMux) { mux.Handle(pattern, handler) })
}

// nextHandler shows that middleware let the request through.
func nextHandler(w http.ResponseWriter, _ *http.Request) {
	_, _ = w.Write([]byte("next"))
}
