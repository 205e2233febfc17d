package lab

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"gatewright.dev/test/internal/harness"
)

// Process is a child whose use of memory and CPU can be read.
type Process struct {
	*harness.Process
	Host Host
	t    testing.TB
	pid  int
}

// Start runs a command on the host, in a folder, until it is stopped or the test ends.
func (h Host) Start(t testing.TB, folder string, command ...string) *Process {
	t.Helper()
	if h.netns != "" {
		command = append([]string{"nsenter", "--net=/run/netns/" + h.netns}, command...)
	}
	const script = `cd "$0" && echo $$ && exec "$@"`
	child := harness.Start(t, nil, "sh", append([]string{"-c", script, folder}, command...)...)
	process := &Process{Process: child, Host: h, t: t}
	harness.Must(t, Poll(func() error {
		_, err := fmt.Sscanf(child.Output(), "%d\n", &process.pid)
		return err
	}))
	return process
}

// Poll repeats check until it returns nil. It pauses for 2% of the time that has passed, and at
// least 0.4 ms, which bounds both its error as a stopwatch and its share of the machine.
func Poll(check func() error) error {
	for start := time.Now(); ; {
		err, elapsed := check(), time.Since(start)
		if err == nil || elapsed > harness.Patience {
			return err
		}
		// time.Sleep rounds up to a millisecond.
		pause := syscall.NsecToTimespec(int64(max(400*time.Microsecond, elapsed/50)))
		_ = syscall.Nanosleep(&pause, nil)
	}
}

// Signal sends a signal to a process that must still be running.
func (p *Process) Signal(signal syscall.Signal) {
	p.t.Helper()
	p.requireRunning()
	harness.Must(p.t, syscall.Kill(p.pid, signal))
}

func (p *Process) requireRunning() {
	p.t.Helper()
	if !p.Running() {
		p.t.Fatalf("process %d has ended by itself, with %s", p.pid, p.Ending())
	}
}

// Kill ends the process with no warning.
func (p *Process) Kill() {
	p.t.Helper()
	p.Signal(syscall.SIGKILL)
	p.Stop()
}

func (p *Process) number(file, after string, index int) float64 {
	p.t.Helper()
	content, err := os.ReadFile(filepath.Join("/proc", strconv.Itoa(p.pid), file))
	harness.Must(p.t, err)
	_, rest, found := strings.Cut(string(content), after)
	if !found {
		p.t.Fatalf("no %q in %s", after, content)
	}
	number, err := strconv.ParseFloat(strings.Fields(rest)[index], 64)
	harness.Must(p.t, err)
	return number
}

// RSS is the resident memory, in MiB.
func (p *Process) RSS() float64 { return p.number("status", "VmRSS:", 0) / 1024 }

// OwnRSS leaves out the pages of files, such as the program's, which come and go as the kernel likes.
func (p *Process) OwnRSS() float64 { return p.number("status", "RssAnon:", 0) / 1024 }

// PeakRSS is the most that RSS has been.
func (p *Process) PeakRSS() float64 { return p.number("status", "VmHWM:", 0) / 1024 }

// ResetPeakRSS makes PeakRSS start again from RSS, which it returns.
func (p *Process) ResetPeakRSS() float64 {
	p.t.Helper()
	harness.Must(p.t, os.WriteFile(filepath.Join("/proc", strconv.Itoa(p.pid), "clear_refs"), []byte("5"), 0))
	return p.RSS()
}

// CPU is the user and system time so far, of all threads.
func (p *Process) CPU() time.Duration {
	p.t.Helper()
	// This is how clock_getcpuclockid(3) names a process's clock.
	clock := int32(^p.pid<<3 | 2)
	var used unix.Timespec
	harness.Must(p.t, unix.ClockGettime(clock, &used))
	return time.Duration(used.Nano())
}

// MainThreadCPU is the time so far of the first thread alone, which in Envoy applies the config.
func (p *Process) MainThreadCPU() time.Duration { return time.Duration(p.number("schedstat", "", 0)) }

// AwaitIdle waits for half a second in which the process uses next to no CPU.
func (p *Process) AwaitIdle() {
	p.t.Helper()
	harness.Eventually(p.t, "a process to go idle", func() error {
		before := p.CPU()
		time.Sleep(500 * time.Millisecond)
		if used := p.CPU() - before; used > 30*time.Millisecond {
			return fmt.Errorf("it used %v in half a second", used)
		}
		return nil
	})
}
