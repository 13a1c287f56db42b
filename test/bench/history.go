package main

import (
	"context"
	"errors"
	"fmt"

	"helm.sh/helm/v3/pkg/storage"
	"helm.sh/helm/v3/pkg/storage/driver"

	helmrelease "helm.sh/helm/v3/pkg/release"
)

const longHistory = 200

func (b *bench) history(ctx context.Context) error {
	young := b.charts.release(oldSide, b.charts.small)
	aged := young
	aged.Name, aged.Namespace = "aged", "aged"
	one, oneErr := b.manifests(young)
	many, manyErr := b.manifests(aged)
	if err := errors.Join(oneErr, manyErr); err != nil {
		return err
	}
	return b.onFreshCluster(ctx, func(s site) error {
		err := errors.Join(s.do(ctx, b.ours("apply", one, "--yes")), s.do(ctx, b.ours("apply", many, "--yes")))
		if err != nil {
			return err
		}
		if err := errors.Join(s.age(aged), s.cluster.AwaitQuiet(ctx)); err != nil {
			return err
		}
		title := fmt.Sprintf("1 revision, against our %d", longHistory)
		return s.compare(ctx, title, unchanged, b.runs*quickRuns, b.ours("plan", one), b.ours("plan", many))
	})
}

// age stores a release's first revision again and again, as rollbacks to it would.
func (s site) age(r release) error {
	records := storage.Init(driver.NewSecrets(s.cluster.Client.CoreV1().Secrets(r.Namespace)))
	revision, err := records.Get(r.Name, 1)
	for err == nil && revision.Version < longHistory {
		revision.Info.Status = helmrelease.StatusSuperseded
		if err = records.Update(revision); err == nil {
			revision.Version++
			revision.Info.Status = helmrelease.StatusDeployed
			err = records.Create(revision)
		}
	}
	return err
}
