// Package panics turns a panic in a user's code into an error that says where it arose.
package panics

import (
	"fmt"
	"runtime"
	"strings"
)

// Catch returns the error of do, or one that describes its panic.
func Catch(do func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("it panics at %s: %v", site(), r)
		}
	}()
	return do()
}

// site is the line outside Go's runtime that the panic being handled came from.
func site() (place string) {
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	// A panic may have been passed on, and the first one is the deepest.
	panicking := false
	for {
		frame, more := frames.Next()
		if strings.HasPrefix(frame.Function, "runtime.") {
			panicking = panicking || frame.Function == "runtime.gopanic"
		} else if panicking {
			place = fmt.Sprintf("%s:%d", frame.File, frame.Line)
			panicking = false
		}
		if !more {
			return place
		}
	}
}
