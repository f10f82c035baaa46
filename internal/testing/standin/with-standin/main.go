// Command with-standin runs another command on one stand-in GPU:
//
//	scripts/with-cuda go run ./internal/testing/standin/with-standin bin/shoal run STUDY.yaml
package main

import (
	"log"
	"os"

	"github.com/shoal-rl/shoal/internal/testing/standin"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: with-standin COMMAND [ARGUMENT]...")
	}
	if err := standin.Run(os.Args[1:], standin.Large); err != nil {
		log.Fatal(err)
	}
}
