package impact

import "testing"

func TestPrivileges(t *testing.T) {
	web := func(pod string) objects { return one(workload("Deployment web", "", pod)) }
	secured := func(context string) objects {
		return web("containers: [{name: a, securityContext: {" + context + "}}]")
	}
	const hardened = "runAsNonRoot: true, allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, " +
		"capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}"
	mounting := func(mount string) objects {
		return web("volumes: [{name: v, hostPath: {path: /var}}], containers: [{name: a, volumeMounts: [" + mount + "]}]")
	}
	check(t, Privileges, []example{
		{name: "asked for", was: secured(""), is: secured("privileged: true, runAsUser: 0"),
			want: []string{"! Deployment web may now run privileged and run as root."}},
		{name: "no longer hardened", was: secured(hardened), is: secured(""), want: []string{
			"! Deployment web may now run as root if the image does, escalate privileges, use the default capabilities, " +
				"run without seccomp and write to the root file system.",
		}},
		{name: "capabilities", was: secured("capabilities: {drop: [NET_RAW]}"),
			is:   secured("capabilities: {add: [CAP_SYS_ADMIN, CHOWN]}"),
			want: []string{"! Deployment web may now use capabilities SYS_ADMIN, NET_RAW."}},
		{name: "moved to the pod", was: secured("runAsUser: 1"),
			is: web("securityContext: {runAsUser: 2}, containers: [{name: a}]")},
		{name: "hardened", was: secured(""), is: secured("seccompProfile: {type: RuntimeDefault}"),
			want: []string{"Deployment web may no longer run without seccomp."}},
		{name: "a renamed container", was: web("containers: [{name: a}]"), is: web("containers: [{name: b}]")},
		{name: "a second privileged container", was: secured(hardened + ", privileged: true"),
			is: web("containers: [{name: a, securityContext: {" + hardened + ", privileged: true}}], " +
				"initContainers: [{name: b, securityContext: {" + hardened + ", privileged: true}}]"),
			want: []string{"! Deployment web may now run privileged (container b)."}},
		{name: "a host path becomes writable", was: mounting("{name: v, readOnly: true}"), is: mounting("{name: v}"),
			want: []string{"! Deployment web may now write to host path /var."}},
		{name: "all of a host path", was: mounting("{name: v, subPath: log}"), is: mounting("{name: v}"), want: []string{
			"! Deployment web may now write to host path /var.", "Deployment web may no longer write to host path /var/log.",
		}},
		{name: "less of a host path", was: mounting("{name: v}"), is: mounting("{name: v, subPath: log/}"),
			want: []string{"Deployment web may no longer write to host path /var."}},
		{name: "mounts reach the host", was: mounting("{name: v}"),
			is:   mounting("{name: v, mountPropagation: Bidirectional}"),
			want: []string{"! Deployment web may now mount on the host."}},
		{name: "a volume on the host", is: one("PersistentVolume v: {spec: {hostPath: {path: /}}}"),
			want: []string{"! PersistentVolume v offers host path /."}},
		{name: "less than privileged", was: secured("privileged: true"), is: secured("capabilities: {add: [NET_ADMIN]}"),
			want: []string{"Deployment web may no longer run privileged."}},
		{name: "no user namespace", was: web("hostUsers: false, containers: []"), is: web("containers: []"),
			want: []string{"! Deployment web may now share the host's user IDs."}},
		{name: "AppArmor by annotation", was: one("Pod p: {spec: {containers: [{name: a}]}}"),
			is: one("Pod p: {metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/a: unconfined}}, " +
				"spec: {containers: [{name: a}]}}"),
			want: []string{"! Pod p may now run with AppArmor Unconfined."}},
		{name: "the account mounts its token", both: web("serviceAccountName: a, containers: []"),
			was: one("ServiceAccount a: {automountServiceAccountToken: false}"), is: one("ServiceAccount a: {}"),
			want: []string{"! Deployment web may now read a mounted API token."}},
		{name: "an install", is: one(workload("Job j hook", "", "hostPID: true, containers: [{name: a}]")),
			want: []string{"! Hook Job j may now see the host's processes and run as root if the image does."}},
		{name: "an operator's pods", was: one("Prometheus p: {spec: {}}"),
			is:   one("Prometheus p: {spec: {hostNetwork: true}}"),
			want: []string{"! Prometheus p may now use the host's network."}},
		{name: "Pod Security", is: one("Namespace n: {}"),
			was:  one("Namespace n: {metadata: {labels: {pod-security.kubernetes.io/enforce: baseline}}}"),
			want: []string{"! Namespace n enforces Pod Security level none in place of baseline."}},
	})
}

func TestResources(t *testing.T) {
	asking := func(title, spec, resources string) string {
		return workload(title, spec, "containers: [{name: a, resources: {"+resources+"}}]")
	}
	const claims = "volumeClaimTemplates: [{spec: {resources: {requests: {storage: 8Gi}}}}], "
	check(t, Resources, []example{
		{name: "another spelling", was: one(asking("Deployment a", "", "requests: {cpu: 0.5, memory: 1024Mi}")),
			is: one(asking("Deployment a", "", "limits: {cpu: 500m, memory: 1Gi}"))},
		{name: "replicas multiply", both: one(asking("Deployment b", "", "requests: {cpu: 100m}")),
			was:  one(asking("StatefulSet a", claims+"replicas: 1", "requests: {cpu: 500m, memory: 512Mi}")),
			is:   one(asking("StatefulSet a", claims+"replicas: 3", "requests: {cpu: 500m, memory: 512Mi}")),
			want: []string{"Requests in total: CPU from 600m to 1.6, memory from 512Mi to 1.5Gi, storage from 8Gi to 24Gi."}},
		{name: "an install", is: objects{
			asking("DaemonSet a", "", "requests: {memory: 1100Mi}"), asking("Job j", "", "requests: {cpu: 9}"),
			workload("Deployment b", "", "containers: [{resources: {requests: {cpu: 1}}}], initContainers: ["+
				"{restartPolicy: Always, resources: {requests: {cpu: 1}}}, {resources: {requests: {cpu: 2}}}]"),
		}, want: []string{"Requests in total: CPU 3.", "Requests on each node: memory 1100Mi."}},
	})
}

func TestReplicas(t *testing.T) {
	const scaler = "HorizontalPodAutoscaler h: {spec: {scaleTargetRef: {kind: Deployment, name: a}, maxReplicas: "
	check(t, Replicas, []example{
		{name: "the default", was: one("Deployment a: {spec: {replicas: 3}}"), is: one("Deployment a: {spec: {}}"),
			want: []string{"Deployment a goes from 3 replicas to 1."}},
		{name: "an autoscaler", was: one(scaler + "4}}"), is: one(scaler + "8}}"),
			want: []string{"Deployment a is autoscaled from 1 to 8 replicas, in place of 1 to 4."}},
	})
}

func rolled(name, title, spec string, want ...string) example {
	return example{
		name: name, was: one(workload(title, spec, "containers: [{image: a}]")),
		is: one(workload(title, spec, "containers: [{image: b}]")), want: want,
	}
}

func TestDowntime(t *testing.T) {
	check(t, Downtime, []example{
		rolled("a surge covers one replica", "Deployment a", ""),
		rolled("several replicas", "StatefulSet a", "replicas: 2"),
		rolled("held", "StatefulSet a", "updateStrategy: {type: OnDelete}"),
		rolled("one replica", "StatefulSet a", "", "StatefulSet a goes down while restarting: a single replica."),
		rolled("Recreate", "Deployment a", "replicas: 3, strategy: {type: Recreate}",
			"Deployment a goes down while restarting: the strategy is Recreate."),
		rolled("all unavailable", "Deployment a", "replicas: 2, strategy: {rollingUpdate: {maxUnavailable: 2}}",
			"Deployment a goes down while restarting: maxUnavailable covers every pod."),
		rolled("no surge", "Deployment a", "strategy: {rollingUpdate: {maxSurge: 0}}",
			"Deployment a goes down while restarting: a single replica, and no surge."),
	})
}

func TestRestarts(t *testing.T) {
	several := example{name: "one line", want: []string{"Deployments a-long-name-{x,y} and DaemonSet z restart."}}
	for _, title := range []string{"Deployment a-long-name-x", "DaemonSet z", "Deployment a-long-name-y"} {
		e := rolled("", title, "")
		several.was, several.is = append(several.was, e.was...), append(several.is, e.is...)
	}
	check(t, Restarts, []example{
		{name: "operated", was: one("Prometheus a: {spec: {image: p:1}}"), is: one("Prometheus a: {spec: {image: p:2}}"),
			want: []string{"Prometheus a gets a new image, so an operator may restart pods."}},
		several, rolled("paused", "Deployment a", "paused: true"), rolled("no pods", "Deployment a", "replicas: 0"),
		rolled("partitioned", "StatefulSet a", "replicas: 2, updateStrategy: {rollingUpdate: {partition: 2}}"),
	})
}

func TestCRDs(t *testing.T) {
	crd := func(stored, versions string) objects {
		return one("CustomResourceDefinition a.b: {status: {storedVersions: [" + stored + "]}, spec: {versions: [" +
			versions + "]}}")
	}
	const served, storing = "{name: v1, served: true}, ", "{name: v2, served: true, storage: true}"
	check(t, CRDs, []example{
		{name: "stored", was: crd("v1, v2", served+storing), is: crd("v1, v2", storing),
			want: []string{"! CRD a.b drops v1, in which objects are stored."}},
		{name: "stored and unserved", was: crd("v1, v2", served+storing), is: crd("", "{name: v1}, "+storing),
			want: []string{"! CRD a.b stops serving v1, in which objects are stored."}},
		{name: "migrated", was: crd("v2", served+storing), is: crd("v2", storing),
			want: []string{"! CRD a.b stops serving v1."}},
		{name: "new storage", was: crd("v1", "{name: v1, served: true, storage: true}"), is: crd("", served+storing),
			want: []string{"CRD a.b stores objects as v2, and no longer as v1."}},
		{name: "deleted", was: crd("v2", storing), want: []string{"! CRD a.b goes away, with every object."}},
	})
}
