package impact

import (
	"fmt"
	"testing"
)

func TestServices(t *testing.T) {
	service := func(spec string) objects { return one("Service web: {spec: {" + spec + "}}") }
	const balanced = "type: LoadBalancer, ports: [{port: 80}]"
	pods := objects{
		workload("Deployment web", "", "containers: [{name: a, ports: [{name: http, containerPort: 8080}]}]"),
		workload("Deployment admin", "", "containers: []"),
	}
	check(t, Exposure, []example{
		{name: "the server's defaults", is: service("ports: [{port: 80}]"),
			was: service("type: ClusterIP, ports: [{port: 80, protocol: TCP, targetPort: 80}]")},
		{name: "a wider type", was: service("ports: [{port: 80}]"), is: service(balanced),
			want: []string{"! Service web becomes reachable from outside the cluster (LoadBalancer), on port 80."}},
		{name: "a narrower type", was: service(balanced), is: service("ports: [{port: 80}]"),
			want: []string{"Service web changes from LoadBalancer to ClusterIP."}},
		{name: "ports", was: service(balanced), is: service("type: LoadBalancer, ports: [{port: 53, protocol: UDP}]"),
			want: []string{"! Service web opens LoadBalancer port 53/UDP.", "Service web closes LoadBalancer port 80."}},
		{name: "source ranges", was: service(balanced + ", loadBalancerSourceRanges: [10.0.0.0/8]"), is: service(balanced),
			want: []string{"! Service web admits any address, and not only 10.0.0.0/8."}},
		{name: "an external address", was: service(""), is: service("externalIPs: [192.0.2.1]"),
			want: []string{"! Service web answers on external address 192.0.2.1."}},
		{name: "no longer internal", is: service(balanced),
			was:  one("Service web: {metadata: {annotations: {lb/internal: 'true'}}, spec: {" + balanced + "}}"),
			want: []string{"! Service web changes who is let in, by annotation lb/internal."}},
		{name: "a target port gets a name", both: pods,
			was: service("selector: {app: web}, ports: [{port: 80, targetPort: 8080}]"),
			is:  service("selector: {app: web}, ports: [{port: 80, targetPort: http}]")},
		{name: "another target port", both: pods, was: service("selector: {app: web}, ports: [{port: 80}]"),
			is:   service("selector: {app: web}, ports: [{port: 80, targetPort: http}]"),
			want: []string{"! Service web leads port 80 to the pods' port 8080, and no longer to 80."}},
		{name: "other pods", both: pods, was: service("selector: {app: web}"), is: service("selector: {app: admin}"),
			want: []string{"! Service web now leads to Deployment admin.", "Service web no longer leads to Deployment web."}},
		{name: "an install", is: objects{"Service a: {}", "Service b: {}"},
			want: []string{"Services a, b become reachable inside the cluster."}},
		{name: "ports of pods", was: pods[:1],
			is: one(workload("Deployment web", "",
				"containers: [{name: a, ports: [{containerPort: 8080, hostPort: 80}, {containerPort: 9090}]}]")),
			want: []string{"! Deployment web opens host port 80.", "Deployment web declares new container port 9090."}},
	})
}

func TestRoutes(t *testing.T) {
	ingress := func(more, host, service string) objects {
		return one("Ingress web: {spec: {" + more + "rules: [{host: " + host +
			", http: {paths: [{path: /, backend: {service: {name: " + service + "}}}]}}]}}")
	}
	const tls = "tls: [{hosts: ['*.example.com']}], "
	gateway := func(listener string) objects {
		return one("Gateway g: {spec: {listeners: [{name: l, " + listener + "}]}}")
	}
	check(t, Exposure, []example{
		{name: "another host", was: ingress(tls, "a.example.com", "web"), is: ingress(tls, "example.org", "web"),
			want: []string{"! Ingress web now serves example.org, without TLS.", "Ingress web no longer serves a.example.com."}},
		{name: "TLS goes", was: ingress(tls, "a.example.com", "web"), is: ingress("", "a.example.com", "web"),
			want: []string{"! Ingress web loses TLS for a.example.com."}},
		{name: "backend and class", was: ingress("", "a", "web"), is: ingress("ingressClassName: public, ", "a", "admin"),
			want: []string{"! Ingress web now leads a to admin.", "! Ingress web moves from class (default) to public."}},
		{name: "a listener", was: gateway("port: 443, protocol: HTTPS"),
			is: gateway("port: 443, protocol: HTTP, allowedRoutes: {namespaces: {from: All}}"),
			want: []string{
				"! Gateway g loses TLS for any host on port 443.",
				"! Gateway g takes routes from other namespaces on listener l (all).",
			}},
		{name: "a route", was: one("HTTPRoute r: {spec: {hostnames: [a], parentRefs: [{name: inner}]}}"),
			is:   one("HTTPRoute r: {spec: {hostnames: [a, b], parentRefs: [{name: inner}, {name: outer}]}}"),
			want: []string{"! HTTPRoute r now serves b.", "! HTTPRoute r joins Gateway outer."}},
	})
}

func TestNetworkPolicies(t *testing.T) {
	policy := func(name, app, rules string) string {
		return "NetworkPolicy " + name + ": {spec: {podSelector: {matchLabels: {app: " + app + "}}, " + rules + "}}"
	}
	const fromWeb = "ingress: [{from: [{podSelector: {matchLabels: {app: web}}}], ports: [{port: 5432}]}]"
	pods := objects{workload("Deployment web", "", "containers: []"), workload("StatefulSet db", "", "containers: []")}
	tight := policy("p", "db", fromWeb)
	examples := []example{
		{name: "new", is: one(tight), want: []string{"NetworkPolicy p now allows ingress only from web on port 5432."}},
		{name: "renamed", was: one(tight), is: one(policy("q", "db", fromWeb))},
		{name: "gone", was: one(tight), want: []string{"! NetworkPolicy p no longer limits the traffic of StatefulSet db."}},
		{name: "wider", was: one(tight), is: one(policy("p", "db", "ingress: [{ports: [{port: 5432}]}]")),
			want: []string{"! NetworkPolicy p now allows ingress from anywhere on port 5432."}},
		{name: "narrower", was: one(policy("p", "db", "ingress: [{}]")), is: one(tight),
			want: []string{"NetworkPolicy p no longer allows ingress from anywhere on any port."}},
		{name: "a second one widens", was: one(tight),
			is:   objects{tight, policy("q", "db", "ingress: [{from: [{ipBlock: {cidr: 10.0.0.0/8}}]}]")},
			want: []string{"! NetworkPolicy q now allows ingress from 10.0.0.0/8 on any port."}},
		{name: "egress is freed", was: one(policy("p", "db", "policyTypes: [Ingress, Egress]")),
			is:   one(policy("p", "db", "")),
			want: []string{"! NetworkPolicy p no longer limits egress."}},
		{name: "other pods", was: one(tight), is: one(policy("p", "web", fromWeb)), want: []string{
			"! NetworkPolicy p no longer applies to StatefulSet db.", "NetworkPolicy p now applies to Deployment web.",
		}},
	}
	for i := range examples {
		examples[i].both = pods
	}
	check(t, Exposure, examples)
}

func TestWebhooks(t *testing.T) {
	webhook := func(resource, more string) objects {
		return one("ValidatingWebhookConfiguration w: {webhooks: [{name: h, " + more +
			"rules: [{operations: [CREATE], apiGroups: [''], resources: ['" + resource + "']}]}]}")
	}
	scoped := func(scope, resources string) objects {
		return one("ValidatingWebhookConfiguration w: {webhooks: [{name: h, rules: [{scope: '" + scope +
			"', operations: [CREATE], apiGroups: [a.io], resources: [" + resources + "]}]}]}")
	}
	check(t, Exposure, []example{
		{name: "a wider scope", was: scoped("Namespaced", "foos"), is: scoped("*", "foos, bars"), want: []string{
			"! Validating webhook w is no longer limited to scope Namespaced for create on foos.a.io.",
			"! Validating webhook w now intercepts create on bars.a.io.",
		}},
		{name: "a narrower scope", was: scoped("*", "foos"), is: scoped("Cluster", "foos"),
			want: []string{"Validating webhook w is now limited to scope Cluster for create on foos.a.io."}},
		{name: "new", was: objects{}, is: webhook("pods", ""),
			want: []string{"! Validating webhook w now intercepts create on pods."}},
		{name: "a bare wildcard has no subresources", was: webhook("*", ""), is: webhook("*/*", ""),
			want: []string{"! Validating webhook w now intercepts create on */*."}},
		{name: "more namespaces, and stricter", is: webhook("pods", ""),
			was: webhook("pods", "failurePolicy: Ignore, namespaceSelector: {matchLabels: {a: b}}, "),
			want: []string{
				"! Validating webhook h is no longer limited to namespaces with a=b.",
				"! Validating webhook h now blocks requests when down (failurePolicy: Fail).",
			}},
		{name: "an API",
			is:   one("APIService v1.a: {spec: {service: {namespace: shop, name: a}, insecureSkipTLSVerify: true}}"),
			want: []string{"! APIService v1.a now sends requests to Service a, without verifying TLS."}},
	})
}

func TestVerificationOfCertificates(t *testing.T) {
	file := func(text string) objects { return one(fmt.Sprintf("ConfigMap a: {data: {file: %q}}", text)) }
	pod := func(container string) objects {
		return one(workload("Deployment a", "", "containers: [{name: c, "+container+"}]"))
	}
	by := func(kind, setting string) []string {
		return []string{"! " + kind + " a turns off a check of TLS certificates, by " + setting + "."}
	}
	const skips = "tls:\n  insecure_skip_verify: true\n"
	check(t, Exposure, []example{
		{name: "in a file", was: file(""), is: file(skips), want: by("ConfigMap", "insecure_skip_verify")},
		{name: "once more", was: file(skips), is: file(skips + skips), want: by("ConfigMap", "insecure_skip_verify")},
		{name: "the first of several", was: file(""), want: by("ConfigMap", "skipTLSVerify"),
			is: one("ConfigMap a: {data: {a: skipTLSVerify=true, b: --skip-ssl-verify, c: --tls-skip-verify}}")},
		{name: "as before", was: file(skips), is: file("a: b\n" + skips)},
		{name: "off or a comment", was: file(""), is: file("insecure_skip_verify: false\n# insecure_skip_verify: true")},
		{name: "a flag", was: pod(""), is: pod("args: [--kubelet-insecure-tls]"),
			want: by("Deployment", "kubelet-insecure-tls")},
		{name: "a variable", was: pod(""), is: pod("env: [{name: X_SKIP_TLS_VERIFY, value: 'true'}]"),
			want: by("Deployment", "SKIP_TLS_VERIFY")},
		{name: "a field", was: one("Prometheus a: {spec: {}}"), is: one("Prometheus a: {spec: {insecureSkipVerify: true}}"),
			want: by("Prometheus", "insecureSkipVerify")},
	})
}

func TestExposureInSmallPrint(t *testing.T) {
	listening := func(more string) objects {
		return one(workload("Deployment web", "", "containers: [{ports: [{containerPort: 80, hostPort: 80"+more+"}]}]"))
	}
	seeing := func(version string) objects {
		return one("ValidatingWebhookConfiguration w: {webhooks: [{name: a, rules: [{apiVersions: ['" + version + "']}]}]}")
	}
	check(t, Exposure, []example{
		{name: "a host port on every address", was: listening(", hostIP: 127.0.0.1"), is: listening(""), want: []string{
			"! Deployment web opens host port 80.", "Deployment web closes host port 80 on 127.0.0.1.",
		}},
		{name: "a webhook for every version", was: seeing("v1"), is: seeing("*"),
			want: []string{"! Validating webhook a is no longer limited to API version v1."}},
		{name: "a hook's Service", is: one("Service s hook: {spec: {type: LoadBalancer, ports: [{port: 80}]}}"),
			want: []string{"! Hook Service s becomes reachable from outside the cluster (LoadBalancer), on port 80."}},
	})
}
