package e2e

import "testing"

func TestTUIKeepsAHooksLog(t *testing.T) {
	s := newReviewSandbox(t, "name: web")
	s.write("app/templates/hook.yaml", `
apiVersion: v1
kind: Pod
metadata:
  name: migrate
  annotations: {helm.sh/hook: pre-install, helm.sh/hook-output-log-policy: hook-succeeded}
spec:
  restartPolicy: Never
  containers: [{name: migrate, image: app, args: [3 tables]}]
`)
	tm := s.openTerminal("apply")
	tm.await("install", "a apply")
	tm.approve("1 release")
	tm.await("Done", "the log of container migrate of pod migrate", "3 tables")
	tm.leaveWhenDone()
}
