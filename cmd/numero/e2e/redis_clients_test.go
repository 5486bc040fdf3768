package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"example.com/numero/api"
	"example.com/numero/internal/testcluster"
)

// runGoRedisRound returns the replies of the commands that the programs in testdata/redis-clients send.
func runGoRedisRound(ctx context.Context, client *redis.Client) (replies []string, err error) {
	increments := []*redis.IntCmd{client.Incr(ctx, "ids")}
	err = client.Expire(ctx, "ids", testcluster.Timeout).Err()
	for _, pipeline := range []redis.Pipeliner{client.Pipeline(), client.TxPipeline()} {
		increments = append(increments, pipeline.Incr(ctx, "ids"), pipeline.Incr(ctx, "ids"))
		_, execErr := pipeline.Exec(ctx)
		err = errors.Join(err, execErr)
	}
	replies, reserveErr := client.Do(ctx, "NUMERO.RESERVE", "ids", "COUNT", 2).StringSlice()
	for _, increment := range increments {
		replies = append(replies, strconv.FormatInt(increment.Val(), 10))
	}
	return replies, errors.Join(err, reserveErr, increments[0].Err())
}

// listRedisClients returns the command lines of the clients that are installed.
func listRedisClients(t *testing.T, environment []string) (commandLines [][]string) {
	for _, client := range []struct{ probe, commandLine []string }{
		{[]string{"redis-cli", "--version"}, []string{"sh", "testdata/redis-clients/redis-cli.sh"}},
		{[]string{"/usr/bin/python3", "-c", "import redis"}, []string{"/usr/bin/python3", "testdata/redis-clients/redis_py.py"}},
		{[]string{"node", "-e", "require('ioredis')"}, []string{"node", "testdata/redis-clients/ioredis.mjs"}},
	} {
		t.Run(filepath.Base(client.commandLine[1])+" is installed", func(t *testing.T) {
			probe := exec.CommandContext(t.Context(), client.probe[0], client.probe[1:]...)
			probe.Env = append(os.Environ(), environment...)
			if err := probe.Run(); err != nil {
				testcluster.SkipUnlessCI(t, err)
			}
			commandLines = append(commandLines, client.commandLine)
		})
	}
	return commandLines
}

func TestStockRedisClientsSurviveALeaderKill(t *testing.T) {
	t.Parallel()
	c := testcluster.Prepare(t, 3)
	c.EnableRESP = true
	requireNoError(t, c.Bootstrap(t.Context()))
	leader, followers := findRoles(t, c)
	for _, key := range []string{"ids", "piped"} {
		defineSequence(t, c.NewClient(), key, api.Definition{Format: "ID-{seq}"})
	}
	token, err := c.NewClient().CreateToken(t.Context(), api.TokenRequest{Name: "app", Role: api.RoleReserve})
	requireNoError(t, err)
	url := "redis://default:" + token.Token + "@" + followers[0].RESP
	directory := t.TempDir()
	stopFile := filepath.Join(directory, "stop")
	environment := []string{"REDIS_URL=" + url, "STOP_FILE=" + stopFile, "NODE_PATH=" + filepath.Join(testcluster.GetRepositoryRoot(), "scripts/web/node_modules")}

	var programs []*testcluster.Process
	for index, commandLine := range listRedisClients(t, environment) {
		program := &testcluster.Process{Name: commandLine[1], LogFile: filepath.Join(directory, strconv.Itoa(index)), Command: commandLine, Env: environment}
		requireNoError(t, program.Start())
		t.Cleanup(program.Kill)
		programs = append(programs, program)
	}
	options, err := redis.ParseURL(url)
	requireNoError(t, err)
	goClient := redis.NewClient(options)
	defer goClient.Close()
	var replies []string
	// waitForRounds waits until every program has finished two more rounds.
	waitForRounds := func() {
		for _, program := range programs {
			expected := strings.Count(program.ReadLog(), "round") + 2
			requireNoError(t, program.WaitUntil(t.Context(), func() error {
				if actual := strings.Count(program.ReadLog(), "round"); actual < expected {
					return fmt.Errorf("%s has finished %d rounds, expected %d", program.Name, actual, expected)
				}
				return nil
			}))
		}
	}
	runRound := func() {
		round, err := runGoRedisRound(t.Context(), goClient)
		requireNoError(t, err)
		replies = append(replies, round...)
	}

	runRound()
	waitForRounds()
	leader.Kill()
	runRound()
	waitForRounds()
	requireNoError(t, os.WriteFile(stopFile, nil, 0o600))
	for _, program := range programs {
		requireNoError(t, program.Wait(t.Context()))
		replies = append(replies, strings.Fields(strings.ReplaceAll(program.ReadLog(), "round", ""))...)
	}

	var values []int
	for _, reply := range replies {
		value, err := strconv.Atoi(strings.TrimPrefix(reply, "ID-"))
		requireNoError(t, err)
		values = append(values, value)
	}
	slices.Sort(values)
	for index, value := range values {
		if value != index+1 {
			t.Fatalf("among %d values, number %d is %d", len(values), index+1, value)
		}
	}
}
