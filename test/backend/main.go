// Command backend serves package echo in a pod, and shuts down as a well-behaved service does.
//
// Usage: backend NAME. Port 8080 answers as NAME, and port 8090 as NAME-alt.
package main

import (
	"context"
	"errors"
	"log"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"gatewright.dev/test/internal/echo"
)

// How long a terminating pod goes on serving, while proxies learn that it is leaving.
const lameDuck = 5 * time.Second

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: backend NAME")
	}
	terminated, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	servers := []*http.Server{serve(os.Args[1]+"-alt", ":8090"), serve(os.Args[1], ":8080")}
	<-terminated.Done()
	time.Sleep(lameDuck)
	for _, server := range servers {
		if err := server.Shutdown(context.Background()); err != nil {
			log.Fatal(err)
		}
	}
}

func serve(name, address string) *http.Server {
	server := echo.Server(name)
	server.Addr = address
	go func() {
		if err := server.ListenAndServe(); !errors.Is(err, http.ErrServerClosed) {
			log.Fatal(err)
		}
	}()
	return server
}
