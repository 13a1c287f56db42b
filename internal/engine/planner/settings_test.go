package planner

import (
	"strings"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

func TestInheriting(t *testing.T) {
	type settings = helm.Settings
	all := settings{KeepResources: true, KeepHistory: true, ServiceAccount: "old"}
	tests := []struct {
		name                string
		stated              string
		asked, stored, want settings
	}{
		{name: "nothing is set"},
		{name: "nothing is stored", asked: all, want: all},
		{name: "nothing is asked", stored: all, want: all},
		{name: "another option is stated", stated: "timeout", stored: all, want: all},
		{
			name: "keepResources is switched off", stated: "keepResources", stored: all,
			want: settings{KeepHistory: true, ServiceAccount: "old"},
		},
		{
			name: "keepHistory is switched off", stated: "keepHistory", stored: all,
			want: settings{KeepResources: true, ServiceAccount: "old"},
		},
		{
			name: "the account is cleared", stated: "impersonateServiceAccount", stored: all,
			want: settings{KeepResources: true, KeepHistory: true},
		},
		{
			name: "a default names another account", asked: settings{ServiceAccount: "new"}, stored: all,
			want: settings{KeepResources: true, KeepHistory: true, ServiceAccount: "new"},
		},
	}
	for _, tt := range tests {
		spec := release.Spec{Stated: strings.Fields(tt.stated), Options: release.Options{
			KeepResources:             tt.asked.KeepResources,
			KeepHistory:               tt.asked.KeepHistory,
			ImpersonateServiceAccount: tt.asked.ServiceAccount,
		}}
		if got := settingsOf(inheriting(spec, tt.stored), Ownership{}); got != tt.want {
			t.Errorf("%s: got %+v, want %+v", tt.name, got, tt.want)
		}
	}
}
