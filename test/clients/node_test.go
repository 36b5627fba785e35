//go:build clients

package clients

import (
	"os"
	"os/exec"
	"testing"

	"ackgate/test/helpers/tools"
)

// installNode returns a temporary copy of a folder, with the packages of its package-lock.json.
// Node.js looks for an ES module's imports beside it, so the scripts and their packages share a folder.
func installNode(t *testing.T, original string) string {
	t.Helper()
	folder := copyFolder(t, original)
	tools.Output(t, commandIn(t, folder, "npm", "ci", "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund"))
	return folder
}

// copyFolder returns a temporary copy of a folder.
func copyFolder(t *testing.T, original string) string {
	t.Helper()
	folder := t.TempDir()
	err := os.CopyFS(folder, os.DirFS(original))
	if err != nil {
		t.Fatal(err)
	}
	return folder
}

// commandIn returns a command that runs in a folder.
func commandIn(t *testing.T, folder, program string, args ...string) *exec.Cmd {
	t.Helper()
	command := tools.Command(t, program, args...)
	command.Dir = folder
	return command
}
