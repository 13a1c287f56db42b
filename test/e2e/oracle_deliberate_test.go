package e2e

// An oracleException is a way in which we differ from Helm on purpose.
type oracleException struct {
	name    string
	excuses func(r *oracleRun, d oracleDifference) bool
}

// oracleExceptions are all the differences that the test allows.
var oracleExceptions = []oracleException{
	{"the stored chart carries our stamp", func(_ *oracleRun, d oracleDifference) bool {
		fields, _ := d.ours.(map[string]any)
		return d.path == "state.record.chart.annotations.kubectl-release/revision" ||
			d.path == "state.record.chart.annotations" && d.helm == absent{} && len(fields) == 1
	}},
	{"a rollback does not record the hook runs of the revision that it restores", func(r *oracleRun, d oracleDifference) bool {
		return r.step == "the rollback" && strings.HasSuffix(d.path, ".last_run.phase") && d.ours == ""
	}},
}
