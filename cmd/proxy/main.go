// Command proxy is ackgate, an HTTP-to-Kafka proxy.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"

	"ackgate/internal/app"
	"ackgate/internal/config"
)

func main() {
	err := run(catchSignals(), os.Args[1:], os.Environ(), os.Stdout)
	if err != nil {
		fmt.Fprintln(os.Stderr, "ackgate:", err)
		os.Exit(1)
	}
}

func run(asked signals, args, env []string, stdout io.Writer) error {
	var command string
	var topics []string
	if len(args) > 0 && slices.Contains([]string{"check", "keygen", "help"}, args[0]) {
		command, args = args[0], args[1:]
	}
	switch command {
	case "help":
		return help(args, stdout)
	case "keygen":
		return keygen(args, stdout)
	case "check":
		args, topics = config.SplitArgs(args)
	}

	c, err := config.Load(args, env)
	switch {
	case errors.Is(err, config.ErrHelp) && command == "check":
		return help([]string{command}, stdout)
	case errors.Is(err, config.ErrHelp):
		return help(nil, stdout)
	case errors.Is(err, config.ErrVersion):
		_, err = fmt.Fprintf(stdout, "ackgate %s (%s, %s/%s)\n", app.Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
		return err
	case err != nil:
		return err
	case command == "check":
		return app.Check(asked.stop, c, topics, stdout)
	}
	proxy, err := app.Start(c, env, stdout)
	if err != nil {
		return err
	}
	defer limitMemory(c, env, proxy)()
	defer paceCollector(env)()
	go asked.onReload(proxy.Reload)
	return proxy.Wait(asked.stop)
}
