//go:build linux

package faultcluster

import (
	"iter"
	"os"
	"regexp"
	"strings"

	"example.com/numero/internal/testcluster"
)

// ListCrashes returns each panic, data race and unexpected exit of the nodes.
func (c *Cluster) ListCrashes() (crashes []string) {
	for _, n := range c.Nodes {
		n.mu.Lock()
		if !n.IsRunning() {
			n.allowExit()
		}
		crashes = append(crashes, n.unexpectedExits...)
		n.mu.Unlock()
	}
	for file, log := range c.readLogs() {
		if crash := testcluster.FindCrash(log); crash != "" {
			crashes = append(crashes, file+": "+crash)
		}
	}
	return crashes
}

// CountInLogs counts the occurrences of text in the logs of all nodes.
func (c *Cluster) CountInLogs(text string) (count int) {
	for _, log := range c.readLogs() {
		count += strings.Count(log, text)
	}
	return count
}

var electionPattern = regexp.MustCompile(`leader elected.*?(leader=\S+ term=\d+)`)

// CountElections counts the distinct pairs of leader and term that the nodes have logged.
func (c *Cluster) CountElections() int {
	elections := map[string]bool{}
	for _, log := range c.readLogs() {
		for _, match := range electionPattern.FindAllStringSubmatch(log, -1) {
			elections[match[1]] = true
		}
	}
	return len(elections)
}

// readLogs yields the path and content of every log file.
func (c *Cluster) readLogs() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for _, n := range c.Nodes {
			n.mu.Lock()
			files := n.logFiles
			n.mu.Unlock()
			for _, file := range files {
				content, _ := os.ReadFile(file) // missing only if the start failed, which Start reported
				if !yield(file, string(content)) {
					return
				}
			}
		}
	}
}
