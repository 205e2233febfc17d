package bench

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"gatewright.dev/test/bench/lab"
	"gatewright.dev/test/internal/harness"
)

// standIn takes Envoy's place, so that `run` holds a config that is too large to load here.
const standIn = `#!/bin/sh
[ "$1" = --version ] && exit
touch "$0.started"
exec sleep 3600
`

// offline measures the sizes that are beyond the cluster, from files.
func (b bench) offline(t *testing.T) {
	var seconds, peak [2]float64
	sizes := [2]int{*offlineSize / 10, *offlineSize}
	for i, size := range sizes {
		file := writeManifests(t, size)
		seconds[i], peak[i] = translate(t, file, size)
		b.report.add(fmt.Sprintf("`translate --to xds`, %d routes: time", size), seconds[i], "s", nil)
		b.report.add(fmt.Sprintf("`translate --to xds`, %d routes: peak RSS", size), peak[i], "MiB", nil)
		b.report.add(fmt.Sprintf("`run -f` RSS, %d routes", size), runningRSS(t, file), "MiB", []*target{nil, atMost(1000, "10 × 100 MiB")}[i])
	}
	name := fmt.Sprintf("`translate` on %d routes, over %d: ", sizes[1], sizes[0])
	b.report.add(name+"time", seconds[1]/seconds[0], "×", atMost(12, ""))
	b.report.add(name+"peak RSS", peak[1]/peak[0], "×", atMost(12, ""))
}

func writeManifests(t *testing.T, routes int) string {
	file, err := os.Create(filepath.Join(t.TempDir(), "manifests.yaml"))
	harness.Must(t, err)
	out := bufio.NewWriter(file)
	render := func(objects ...client.Object) (text string) {
		for _, object := range objects {
			fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
			harness.Must(t, err)
			delete(fields, "status")
			document, err := yaml.Marshal(fields)
			harness.Must(t, err)
			text += "---\n" + string(document)
		}
		return text
	}
	fmt.Fprint(out, render(lab.GatewayClass(lab.Class, lab.ControllerName), lab.Gateway(gatewayName(0), lab.Class)))
	// Rendering each object would take longer than translating it.
	model, _ := hostPerRoute(firstSpare)
	template := render(append(lab.Backend(model.Service, "ADDRESS"), model.Object())...)
	for n := range routes {
		fmt.Fprint(out, strings.NewReplacer(fmt.Sprint(firstSpare), fmt.Sprint(n), "ADDRESS", lab.BackendAddress(n)).Replace(template))
	}
	harness.Must(t, out.Flush())
	harness.Must(t, file.Close())
	return file.Name()
}

func translate(t *testing.T, file string, routes int) (seconds, peakMiB float64) {
	dump, err := os.Create(file + ".json")
	harness.Must(t, err)
	defer dump.Close()
	var complaints bytes.Buffer
	command := exec.Command(lab.Program(), "translate", "-f", file, "--to", "xds", "-o", "json")
	command.Stdout, command.Stderr = dump, &complaints
	start := time.Now()
	if err := command.Run(); err != nil {
		t.Fatalf("%s: %v\n%.2000s", command, err, &complaints)
	}
	seconds = time.Since(start).Seconds()
	last, _ := hostPerRoute(routes - 1)
	for _, expected := range []string{last.Host, lab.BackendAddress(routes - 1)} {
		harness.Run(t, "grep", "-qF", `"`+expected+`"`, dump.Name())
	}
	return seconds, float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
}

func runningRSS(t *testing.T, file string) float64 {
	envoy := harness.WriteFile(t, "envoy", standIn)
	harness.Must(t, os.Chmod(envoy, 0o700))
	process := lab.Host{}.Start(t, ".", lab.Program(), "run", "-f", file, "--envoy", envoy)
	defer process.Stop()
	harness.Eventually(t, "the stand-in for Envoy to be started", func() error {
		_, err := os.Stat(envoy + ".started")
		return err
	})
	process.AwaitIdle()
	return process.RSS()
}
