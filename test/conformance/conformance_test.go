// Package conformance runs the Gateway API conformance suite, with its default timeouts, against
// the installed chart. Run it with `make conformance`.
package conformance

import (
	"flag"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
	"sigs.k8s.io/gateway-api/conformance"
	"sigs.k8s.io/gateway-api/conformance/tests"
	"sigs.k8s.io/gateway-api/conformance/utils/kubernetes"
	"sigs.k8s.io/gateway-api/conformance/utils/suite"
	"sigs.k8s.io/gateway-api/pkg/features"
	"sigs.k8s.io/yaml"
)

const gatewayTestCount = 147

func TestConformance(t *testing.T) {
	require.NotEmpty(t, os.Getenv("KUBECONFIG"), "run the suite with `make conformance`")
	options := options(t)
	// The suite reads the class's supportedFeatures, and skips a test that needs any other.
	// test/run counts a skip as a failure.
	kubernetes.GWCMustHaveAcceptedConditionTrue(t, options.Client, options.TimeoutConfig, options.GatewayClassName)
	run, err := suite.NewConformanceTestSuite(options)
	require.NoError(t, err)
	// Some features have no test, so nothing would be skipped without them.
	mesh := features.SetsToNamesSet(features.MeshCoreFeatures, features.MeshExtendedFeatures)
	unclaimed := features.SetsToNamesSet(features.AllFeatures).Difference(mesh).Difference(run.SupportedFeatures)
	if len(unclaimed) > 0 {
		t.Errorf("the GatewayClass does not claim %v", unclaimed.UnsortedList())
	}

	gatewayTests := slices.DeleteFunc(slices.Clone(tests.ConformanceTests), func(test suite.ConformanceTest) bool {
		return slices.Contains(test.Features, features.SupportMesh)
	})
	require.Len(t, gatewayTests, gatewayTestCount)

	t.Cleanup(func() { writeReport(t, run, options.ReportOutputPath) })
	run.Setup(t, gatewayTests)
	require.NoError(t, run.Run(t, gatewayTests))
}

func options(t *testing.T) suite.ConformanceOptions {
	options := conformance.DefaultOptions(t)
	options.GatewayClassName = "gatewright"
	options.ConformanceProfiles = []suite.ConformanceProfileName{
		suite.GatewayHTTPConformanceProfileName,
		suite.GatewayGRPCConformanceProfileName,
		suite.GatewayTLSConformanceProfileName,
		suite.GatewayTCPConformanceProfileName,
		suite.GatewayUDPConformanceProfileName,
	}
	// The local cluster's load balancer grants addresses in 10.89.0.0/24 and no others.
	options.UsableNetworkAddresses = addresses("10.89.0.10")
	options.UnusableNetworkAddresses = addresses("10.90.0.10")
	options.Implementation.Organization = "gatewright"
	options.Implementation.Project = "gatewright"
	options.Implementation.URL = "https://gatewright.dev"
	options.Implementation.Contact = []string{options.Implementation.URL}
	return options
}

func addresses(ip string) []gatewayv1.GatewaySpecAddress {
	return []gatewayv1.GatewaySpecAddress{{Type: new(gatewayv1.IPAddressType), Value: ip}}
}

// The suite records a test as passed if it is parallel and has yet to run, or if -test.run leaves
// it out. So its report is written last, and only for a whole run that passed.
func writeReport(t *testing.T, run *suite.ConformanceTestSuite, path string) {
	filtered := flag.Lookup("test.run").Value.String()+flag.Lookup("test.skip").Value.String() != ""
	if path == "" || filtered || t.Failed() {
		return
	}
	report, err := run.Report()
	require.NoError(t, err)
	text, err := yaml.Marshal(report)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, text, 0o644))
}
