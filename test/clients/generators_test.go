//go:build clients

package clients

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"ackgate"
	"ackgate/test/helpers/proxytest"
	"ackgate/test/helpers/tools"
)

const generatedClientsPage = "../../docs/generated-clients.md"

// A generatedClient is a client that was made from openapi.yaml, and the programs that use it.
type generatedClient struct {
	// folder holds the client and the programs.
	folder string
	// extension ends the name of a program's file.
	extension string
	// checkTypes fails the test unless every program passes the language's strict type check.
	// It must be called before a program is run.
	checkTypes func(t *testing.T)
	// command returns the command that runs the program with this name.
	command func(t *testing.T, program string, args ...string) *exec.Cmd
	// errorAfterEmpty502 is part of what the manual's program prints after a 502 that has no body.
	errorAfterEmpty502 string
}

// generatePythonClient runs openapi-python-client as the manual says to.
func generatePythonClient(t *testing.T) generatedClient {
	python := installPython(t, "generated-python")
	folder := copyFolder(t, "generated-python")
	addSpec(t, folder)
	wantManualHasPinnedVersions(t, "generated-python/requirements.txt", `(?m)^(openapi-python-client)==(\S+)`, "$1==$2")

	programs := filepath.Dir(python)
	generate := commandFromManual(t, folder, programs, "openapi-python-client generate")
	generate.Args = append(generate.Args, "--fail-on-warning")
	// The generator formats its code with ruff, which is in the same venv.
	generate.Env = append(os.Environ(), "PATH="+programs+string(os.PathListSeparator)+os.Getenv("PATH"))
	runWithoutWarning(t, generate)
	wantOnlyNamedModels(t, filepath.Join(folder, "ackgate_client", "models", "__init__.py"))

	return generatedClient{
		folder:    folder,
		extension: ".py",
		checkTypes: func(t *testing.T) {
			// Only the programs' errors are reported, because the generator's own client.py is not strictly typed.
			check := commandIn(t, folder, python, "-m", "mypy", "--strict", "--follow-imports=silent", "every_operation.py", "orders.py")
			tools.Output(t, check)
		},
		command: func(t *testing.T, program string, args ...string) *exec.Cmd {
			command := commandIn(t, folder, python, append([]string{program + ".py"}, args...)...)
			// It inherits no variables, so no HTTP_PROXY sends its requests elsewhere.
			command.Env = []string{}
			return command
		},
		errorAfterEmpty502: "JSONDecodeError",
	}
}

// generateTypeScriptClient runs openapi-typescript as the manual says to.
func generateTypeScriptClient(t *testing.T) generatedClient {
	folder := installNode(t, "generated-typescript")
	addSpec(t, folder)
	wantManualHasPinnedVersions(t, "generated-typescript/package.json", `"(openapi-\w+|typescript)": "(\S+)"`, "$1@$2")

	programs := filepath.Join(folder, "node_modules", ".bin")
	runWithoutWarning(t, commandFromManual(t, folder, programs, "openapi-typescript openapi.yaml"))

	return generatedClient{
		folder:    folder,
		extension: ".mts",
		checkTypes: func(t *testing.T) {
			compile := commandFromManual(t, folder, programs, "tsc --strict")
			compile.Args = append(compile.Args, "orders_behind_gateway.mts", "every_operation.mts", "wrong_uses.mts")
			runWithoutWarning(t, compile)
		},
		command: func(t *testing.T, program string, args ...string) *exec.Cmd {
			command := commandIn(t, folder, "node", append([]string{program + ".mjs"}, args...)...)
			command.Env = []string{}
			return command
		},
		errorAfterEmpty502: "Error: 502 unknown",
	}
}

// addSpec puts openapi.yaml in a folder.
func addSpec(t *testing.T, folder string) {
	t.Helper()
	err := os.WriteFile(filepath.Join(folder, "openapi.yaml"), ackgate.OpenAPI, 0o644)
	if err != nil {
		t.Fatal(err)
	}
}

// commandFromManual returns the manual's command that starts with these words, or with npx and
// these words. Its program is taken from the folder named programs.
func commandFromManual(t *testing.T, folder, programs, start string) *exec.Cmd {
	t.Helper()
	for line := range strings.Lines(readManual(t)) {
		command := strings.TrimPrefix(line, "npx ")
		if strings.HasPrefix(command, start) {
			words := strings.Fields(command)
			return commandIn(t, folder, filepath.Join(programs, words[0]), words[1:]...)
		}
	}
	t.Fatalf("%s has no command that starts with %q", generatedClientsPage, start)
	return nil
}

// runWithoutWarning runs a command that must succeed and print no warning. openapi-typescript
// exits with 0 after a warning, which it marks with a sign.
func runWithoutWarning(t *testing.T, command *exec.Cmd) {
	t.Helper()
	output, err := command.CombinedOutput()
	if err != nil || regexp.MustCompile(`(?i)warning|⚠`).Match(output) {
		t.Fatalf("%s failed or warned: %v\n%s", command, err, output)
	}
}

// wantOnlyNamedModels fails if the generator had to invent a name for a class, such as
// WriteRecordsResponse400 or TopicSchemaType0, because a schema has none in openapi.yaml.
func wantOnlyNamedModels(t *testing.T, modelsIndex string) {
	t.Helper()
	classes := regexp.MustCompile(`(?m)^from \S+ import (\w+)$`).FindAllStringSubmatch(readText(t, modelsIndex), -1)
	if len(classes) == 0 {
		t.Fatalf("%s names no class", modelsIndex)
	}
	for _, class := range classes {
		if proxytest.Spec().Components.Schemas[class[1]] == nil {
			t.Errorf("the generator invented the class %s: name its schema in components", class[1])
		}
	}
}

// wantManualHasPinnedVersions checks that the manual installs the versions that are tested. The
// pattern finds a package and its version in the file, and the template says how the manual writes them.
func wantManualHasPinnedVersions(t *testing.T, file, pattern, template string) {
	t.Helper()
	pin := regexp.MustCompile(pattern)
	pins := pin.FindAllString(readText(t, file), -1)
	if len(pins) == 0 {
		t.Fatalf("%s has nothing that matches %s", file, pattern)
	}
	for _, found := range pins {
		argument := pin.ReplaceAllString(found, template)
		if !strings.Contains(readManual(t), " "+argument) {
			t.Errorf("%s does not install %s", generatedClientsPage, argument)
		}
	}
}

func readManual(t *testing.T) string {
	t.Helper()
	return readText(t, generatedClientsPage)
}

func readText(t *testing.T, file string) string {
	t.Helper()
	content, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}
