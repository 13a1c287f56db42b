# Helm 3 and Helm 4 both read this form, which has no apiVersion.
name: release
version: 0.1.0
usage: Browse Helm releases, and review each change before it is made
description: |-
  Shows the releases of a cluster with their health and drift. Plans an upgrade,
  or a manifest of releases, and applies or reverts what you approve.
command: $HELM_PLUGIN_DIR/kubectl-release
hooks:
  # A release's archive has the binary, and no scripts.
  install: cd "$HELM_PLUGIN_DIR" && if [ -d scripts ]; then sh scripts/helm-install.sh; fi
  update: cd "$HELM_PLUGIN_DIR" && sh scripts/helm-install.sh --afresh
