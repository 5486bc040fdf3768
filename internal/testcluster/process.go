package testcluster

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
)

// Process is one server program across its restarts. Start reads its fields;
// every other method is safe for concurrent use.
type Process struct {
	Name string
	// LogFile receives the standard output and standard error of every run.
	LogFile string
	// Command is the program and its arguments.
	Command []string
	// Env is added to GetCleanEnvironment.
	Env []string
	// KillSignal ends the program and its children at once. The default is SIGKILL.
	KillSignal syscall.Signal
	// BeforeStart runs on the locked operating system thread that forks the
	// program. That thread runs nothing else afterwards.
	BeforeStart func(*exec.Cmd) error

	current atomic.Pointer[execution]
}

// execution is one run of a Process.
type execution struct {
	process *os.Process
	exited  chan struct{}
	// exitErr is valid once exited is closed.
	exitErr error
}

// Start starts the program and does not wait until it is ready. On Linux the
// program ends when this process does.
func (p *Process) Start() error {
	if p.IsRunning() {
		return fmt.Errorf("%s is already running", p.Name)
	}
	logFile, err := os.OpenFile(p.LogFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer logFile.Close()
	command := exec.Command(p.Command[0], p.Command[1:]...)
	command.Env = append(GetCleanEnvironment(), p.Env...)
	command.SysProcAttr = newChildAttributes(p.getKillSignal())
	command.Stdout, command.Stderr = logFile, logFile
	startErr := make(chan error)
	go p.supervise(command, startErr)
	return <-startErr
}

// supervise starts command, reports the result on startErr and waits for the exit.
func (p *Process) supervise(command *exec.Cmd, startErr chan<- error) {
	// Linux sends the parent-death signal when the forking thread ends, so that thread must outlive the child.
	runtime.LockOSThread()
	var err error
	if p.BeforeStart != nil {
		err = p.BeforeStart(command) // may alter the thread, which therefore ends with this goroutine
	} else {
		defer runtime.UnlockOSThread() // ending the thread would kill each command that it forked earlier
	}
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		startErr <- err
		return
	}
	run := &execution{process: command.Process, exited: make(chan struct{})}
	p.current.Store(run)
	startErr <- nil
	run.exitErr = command.Wait()
	close(run.exited)
}

func (p *Process) getKillSignal() syscall.Signal {
	if p.KillSignal == 0 {
		return syscall.SIGKILL
	}
	return p.KillSignal
}

// IsRunning reports whether the program was started and has not exited.
func (p *Process) IsRunning() bool { return p.PID() != 0 }

// PID returns the process id, or 0 if the program is not running.
func (p *Process) PID() int {
	run := p.current.Load()
	if run == nil {
		return 0
	}
	select {
	case <-run.exited:
		return 0
	default:
		return run.process.Pid
	}
}

// Signal sends a signal, such as SIGSTOP, and does not wait. It fails if the program is not running.
func (p *Process) Signal(signal os.Signal) error {
	if !p.IsRunning() {
		return fmt.Errorf("%s is not running", p.Name)
	}
	return p.current.Load().process.Signal(signal)
}

// Wait waits for the last run to exit. A status other than 0 is an *exec.ExitError.
func (p *Process) Wait(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	run := p.current.Load()
	select {
	case <-run.exited:
		return run.exitErr
	case <-ctx.Done():
		return fmt.Errorf("%s has not exited: %w", p.Name, ctx.Err())
	}
}

// SignalAndWait sends signal and waits for the exit, whatever its status. It
// does nothing if the program is not running.
func (p *Process) SignalAndWait(signal os.Signal) {
	if run := p.current.Load(); run != nil {
		_ = run.process.Signal(signal) // fails only if the program has exited
		<-run.exited
	}
}

// Kill is SignalAndWait with KillSignal.
func (p *Process) Kill() { p.SignalAndWait(p.getKillSignal()) }

// Stop sends SIGTERM and waits for an exit with status 0.
func (p *Process) Stop() error {
	if err := p.Signal(syscall.SIGTERM); err != nil {
		return err
	}
	return p.Wait(context.Background())
}

// ReadLog returns the content of LogFile.
func (p *Process) ReadLog() string {
	content, _ := os.ReadFile(p.LogFile) // missing only if the program never ran
	return string(content)
}

// WaitUntil is the package's WaitUntil, but fails with the log as soon as the program is not running.
func (p *Process) WaitUntil(ctx context.Context, check func() error) error {
	return WaitUntil(ctx, func() error {
		if !p.IsRunning() {
			return MarkPermanent(fmt.Errorf("%s is not running; its log:\n%s", p.Name, p.ReadLog()))
		}
		return check()
	})
}

// GetCleanEnvironment returns this process's environment without the variables
// that configure Numero, etcd and PostgreSQL.
func GetCleanEnvironment() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "NUMERO_") || strings.HasPrefix(variable, "ETCD_") || strings.HasPrefix(variable, "PG")
	})
}
