# Two accounts for the namespace of the releases. Add the kinds that your charts use.
apiVersion: v1
kind: ServiceAccount
metadata: {name: planner}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: applier}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: plan-releases}
rules:
  # Helm's records of releases.
  - {apiGroups: [""], resources: [secrets], verbs: [get, list]}
  # The releases' objects.
  - {apiGroups: [""], resources: [configmaps, secrets, services, serviceaccounts, persistentvolumeclaims], verbs: [get]}
  - {apiGroups: [apps], resources: [deployments, statefulsets], verbs: [get]}
  - {apiGroups: [batch], resources: [jobs], verbs: [get]}
  # Optional: to name the claims that go with a StatefulSet, and to spare them in an undo.
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [list]}
  # Optional: to add up what a plan uses of a quota.
  - {apiGroups: [""], resources: [resourcequotas], verbs: [list]}
  # Optional: to tell an autoscaler from drift, and a live run from a dead one.
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [list]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: apply-releases}
rules:
  # Helm's records of releases.
  - {apiGroups: [""], resources: [secrets], verbs: [create, update, delete]}
  # The releases' objects.
  - {apiGroups: [""], resources: [configmaps, secrets, services, serviceaccounts, persistentvolumeclaims], verbs: [create, patch, delete, watch]}
  - {apiGroups: [apps], resources: [deployments, statefulsets], verbs: [create, patch, delete, watch]}
  - {apiGroups: [batch], resources: [jobs], verbs: [create, patch, delete, watch]}
  # Optional: to try one pod of each workload. Only dry runs use it.
  - {apiGroups: [""], resources: [pods], verbs: [create]}
  # Optional: to recover unasked from a killed run, and to say why a rollout fails.
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create, update, delete]}
  - {apiGroups: [""], resources: [pods, events], verbs: [list]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: plan-releases}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: plan-releases}
subjects: [{kind: ServiceAccount, name: planner}, {kind: ServiceAccount, name: applier}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: apply-releases}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: apply-releases}
subjects: [{kind: ServiceAccount, name: applier}]
