package e2e

import (
	"flag"
	"fmt"
	"testing"
)

var bothHelms = flag.Bool("both-helms", false, "hold each row of TestUpgradeAsHelm to both Helms, if its flags allow")

// The lines name the files of testdata/upgrade/lines, and the servers of upgradeSite. Each that succeeds
// changes something or is a dry run, since we would make no revision otherwise.
var upgradeRows = []upgradeRow{
	{name: "every kind of set", helm: 3, lines: []string{
		`upgrade -i app ./v1 --set-literal 'l=a,b=c\d' --set-file l=text.txt,f=text.txt --set-string f=1,s=1 ` +
			`--set s=2,j=3,size=1000000 --set-json 'j={"a":1},colour=[1,null]' -f a.yaml`,
		`upgrade app v1 --set 'list[1].k=w,l={a,1,true},e=,z=007,x=1.5,a\.b=c\,d,nested.a=null' -f a.yaml ` +
			`--set-file in=-,url=$REPO/text.txt <b.yaml`,
		`! upgrade app v1 --set a=1,a.b=2`,
	}},
	{name: "values files", helm: 4, lines: []string{
		`upgrade -i app v1 --values b.yaml,a.yaml -f $REPO/b.yaml`,
		`upgrade app v2 -f empty.yaml`,
		`printf '\357\273\277colour: bom\r\nt: |\r\n  a\r\n  b' | upgrade app v1 -f a.yaml -f -`,
		`! upgrade app v1 -f absent.yaml`,
	}},
	{name: "reuse after Helm 3", helm: 3, lines: []string{
		`helm install app v1 -f a.yaml --set gone=null`,
		`upgrade app v2 --reuse-values --reset-then-reuse-values --set 'nested.z=1,list={q},colour=null'`,
		`upgrade app v2 --reset-then-reuse-values --set fresh=null`,
		`upgrade app v1`,
		`upgrade app v2 --reset-values --reuse-values`,
	}},
	{name: "reuse after Helm 4", helm: 4, lines: []string{
		`helm install app v1 -f a.yaml -f b.yaml`,
		`upgrade app v2 --reuse-values --set 'list[1]=k,nested.d.e=null'`,
		`upgrade app v2 --reset-then-reuse-values --set nested=null`,
		`upgrade app v1 --set size=2`,
	}},
	{name: "reuse with a subchart", helm: 3, lines: []string{
		`upgrade -i app parent --reuse-values --set child.colour=x,global.g=1,child.enabled=false`,
		`upgrade app parent --reuse-values --set child.enabled=true,size=x --skip-schema-validation --render-subchart-notes`,
	}},
	{name: "reuse after a failure", helm: 4, lines: []string{
		`upgrade -i app v1 --set colour=good,image=hang -l a=1`,
		`! upgrade app v1 --set colour=bad,image=hang --wait --timeout 1s -l b=2`,
		`upgrade app v2 --reuse-values --set size=2 --wait=false`,
	}},
	{name: "after an uninstall", helm: 3, lines: []string{
		`helm install app v1 --set colour=old -l a=1; helm uninstall app --keep-history`,
		`! upgrade app v1`,
		`upgrade -i app v2 --reuse-values --timeout 0`,
	}},
	{name: "namespace and context", helm: 3, elsewhere: true, lines: []string{
		`! upgrade -i app v1 -n $NS`,
		`export HELM_NAMESPACE=$NS; upgrade -i app v1 --create-namespace`,
		`kubectl config set-context other --cluster test --user test --namespace $NS; upgrade app v2 --kube-context other`,
		`! export HELM_KUBEASGROUPS=system:masters; upgrade app v1 -n $NS --kube-as-user nobody --kube-as-group guests`,
	}},
	{name: "as a plugin", helm: 4, elsewhere: true, asPlugin: true, lines: []string{
		`upgrade -i app v1 -n $NS --create-namespace --qps 50 -f - --set 'text=$HOME' <a.yaml`,
	}},
	{name: "going back", helm: 3, lines: []string{
		`! upgrade -i app v1 --set image=hang --atomic --timeout 3s`,
		`upgrade -i app v1 --set job=hang --wait-for-jobs -l a=1`,
		`! upgrade app v2 --set image=hang,extra=new --atomic --timeout 3s -l b=2`,
	}},
	{name: "jobs and cleaning up", helm: 4, lines: []string{
		`upgrade -i app v1 --set hook=first --no-hooks`,
		`! upgrade app v1 --set job=hang,extra=new --wait --wait-for-jobs --cleanup-on-fail --timeout 1s`,
	}},
	{name: "the record", helm: 3, lines: []string{
		`upgrade -i app v1 --set hook=first --labels a=1,b=2 --description 'the first'`,
		`upgrade app v1 -l a=null -l c=3`,
		`upgrade app v2 --history-max 2 --description third`,
		`! upgrade app v1 -l owner=me`,
	}},
	{name: "a repository", helm: 4, lines: []string{
		`upgrade -i app app --repo $REPO --devel --version '^1'`,
		`upgrade app app --repo $PRIVATE --ca-file ca.pem $LOGIN`,
		`helm repo add known $REPO; upgrade app known/app --devel`,
		`upgrade app $PRIVATE/app-1.0.0.tgz --insecure-skip-tls-verify $LOGIN --version 2.0.0`,
		`! upgrade app app --repo $PRIVATE $LOGIN`,
	}},
	{name: "a registry", helm: 3, lines: []string{
		`upgrade -i app $OCI/app --plain-http $LOGIN`,
		`upgrade app $OCI/app --plain-http $LOGIN --version '~1.0'`,
	}},
	{name: "dry runs and formats", helm: 4, lines: []string{
		`upgrade -i app v1 --dry-run -o table`,
		`upgrade -i app v1 --dry-run=none -o json`,
		`upgrade app v2 --dry-run=server --hide-secret -o yaml`,
	}},
	{name: "only Helm 3", helm: 3, only: true, lines: []string{
		`upgrade -i app v1 --wait=1 --dry-run= --post-renderer sed --post-renderer-args -e --post-renderer-args s/red/p,k/`,
		`upgrade app ./v2 --repo $REPO --force`,
	}},
	{name: "only Helm 4", helm: 4, only: true, lines: []string{
		`upgrade -i app v1 -f a.yaml --set-json '{"nested":{"z":1},"size":2000000}' --wait=legacy --dry-run=F`,
		`! upgrade app v2 --set image=hang --rollback-on-failure --force-conflicts --server-side auto --timeout 3s`,
	}},
}

// TestUpgradeAsHelm holds upgrade to the real programs.
func TestUpgradeAsHelm(t *testing.T) {
	t.Parallel()
	site := newUpgradeSite(t)
	for _, row := range upgradeRows {
		for _, helm := range []int{3, 4} {
			if helm != row.helm && (row.only || !*bothHelms) {
				continue
			}
			t.Run(fmt.Sprint(row.name, "/helm", helm), func(t *testing.T) {
				t.Parallel()
				row.run(t, site, helm)
			})
		}
	}
}
