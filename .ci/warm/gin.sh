# Gin, fetched and compiled into Go's own caches, for the test of generating tests for Go applications.
(cd test/fixtures/generate/go/notes && go build ./...)
