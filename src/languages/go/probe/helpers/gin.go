//go:build ignore

package helpers

import (
	"net/http"

	"github.com/gin-gonic/gin"
)

func serveGinRoutes(req testRequest, register func(*gin.Engine)) testResponse {
	gin.SetMode(gin.TestMode)
	router := gin.New()
	router.Use(func(c *gin.Context) {
		for key, value := range req.Keys {
			c.Set(key, value)
		}
	})
	register(router)
	return serveRequest(req, router)
}

func serveGin(route string, req testRequest, handlers ...gin.HandlerFunc) testResponse {
	return serveGinRoutes(req, func(router *gin.Engine) { router.Handle(req.Method, route, handlers...) })
}

// nextGinHandler shows that middleware let the request through, and with which keys.
func nextGinHandler(c *gin.Context) {
	c.String(http.StatusOK, "next %v", c.Keys)
}
