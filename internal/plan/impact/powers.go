package impact

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// A power is something that a pod or a container may do. Its text follows "may".
type power struct {
	fact
	// byDefault marks what every pod has unless it is hardened.
	byDefault bool
	// within is a greater power, beside which this one goes without saying.
	within string
	// narrows are the powers that include it, after which it is no gain.
	narrows []string
}

type powers []power

// explicit adds a power that a field asks for, if it does.
func (p *powers) explicit(holds bool, text string, field node) {
	if holds {
		*p = append(*p, power{fact: fact{text, field.path}})
	}
}

// implicit adds a power that pods have by default, if this one keeps it.
func (p *powers) implicit(holds bool, text string, field node, within string) {
	if holds {
		*p = append(*p, power{fact: fact{text, field.path}, byDefault: true, within: within})
	}
}

const (
	root        = "run as root"
	mayBeRoot   = "run as root if the image does"
	unconfined  = "run with seccomp Unconfined"
	apiToken    = "read a mounted API token"
	defaultCaps = "use the default capabilities"
	privileged  = "run privileged"
	hostUsers   = "share the host's user IDs"
	noAppArmor  = "run with AppArmor Unconfined"
)

// These start the powers of which there may be many, and are said once for all.
const (
	readsHostPath  = "read host path"
	writesHostPath = "write to host path"
	hasCapability  = "use capability"
)

// defaultCapabilities are those that containerd gives a container.
var defaultCapabilities = strings.Fields("AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE " +
	"NET_RAW SETFCAP SETGID SETPCAP SETUID SYS_CHROOT")

// podPowers returns what all containers of a pod share. account is its ServiceAccount, if the release has that.
func (a *analysis) podPowers(spec, account node) (p powers) {
	for _, shared := range [][2]string{
		{"hostNetwork", "use the host's network"}, {"hostPID", "see the host's processes"}, {"hostIPC", "use the host's IPC"},
		{"shareProcessNamespace", "share processes between containers"},
	} {
		p.explicit(spec.at(shared[0]).isTrue(), shared[1], spec.at(shared[0]))
	}
	for _, sysctl := range spec.at("securityContext", "sysctls").items() {
		p.explicit(true, "set sysctl "+a.quote(sysctl.at("name").text()), sysctl)
	}
	p.implicit(!spec.at("hostUsers").isFalse(), hostUsers, spec.at("hostUsers"), "")
	own := spec.at("automountServiceAccountToken")
	p.implicit(!own.or(account.at("automountServiceAccountToken")).isFalse(), apiToken, own, "")
	for _, volume := range spec.at("volumes").items() {
		for _, source := range volume.at("projected", "sources").items() {
			token := source.at("serviceAccountToken")
			audience := token.at("audience").text()
			p.implicit(token.exists() && audience == "", apiToken, volume, "")
			p.explicit(audience != "", "read a token for "+a.quote(audience), volume)
		}
	}
	return p
}

// containerPowers takes the pod's volumes on the host by their names.
func (a *analysis) containerPowers(container, pod node, hostPaths map[string]node) (p powers) {
	own := func(fields ...string) node { return container.at("securityContext").at(fields...) }
	set := func(fields ...string) node { return own(fields...).or(pod.at("securityContext").at(fields...)) }

	p.explicit(own("privileged").isTrue(), privileged, own("privileged"))
	hostProcess := set("windowsOptions", "hostProcess")
	p.explicit(hostProcess.isTrue(), "run as a Windows host process", hostProcess)
	for _, mount := range container.at("volumeMounts").items() {
		if volume, onHost := hostPaths[mount.at("name").text()]; onHost {
			p = append(p, a.hostPath(volume, mount)...)
		}
	}

	user, nonRoot := set("runAsUser"), set("runAsNonRoot")
	p.explicit(user.text() == "0", root, user)
	p.implicit(user.text() == "0" || !user.exists() && !nonRoot.isTrue(), mayBeRoot, container, root)
	p.explicit(set("runAsGroup").text() == "0", "run in group root", set("runAsGroup"))
	escalation := own("allowPrivilegeEscalation")
	p.implicit(!escalation.isFalse(), "escalate privileges", escalation, privileged)
	p = append(p, a.capabilities(own("capabilities"))...)

	seccomp := set("seccompProfile", "type")
	p.explicit(seccomp.text() == "Unconfined", unconfined, seccomp)
	p.implicit(cmp.Or(seccomp.text(), "Unconfined") == "Unconfined", "run without seccomp", seccomp, unconfined)
	appArmor, seLinux := set("appArmorProfile", "type"), set("seLinuxOptions", "type")
	p.explicit(appArmor.text() == "Unconfined", noAppArmor, appArmor)
	p.explicit(seLinux.text() != "", "run as SELinux type "+a.quote(seLinux.text()), seLinux)
	p.explicit(own("procMount").text() == "Unmasked", "see an unmasked /proc", own("procMount"))
	readOnly := own("readOnlyRootFilesystem")
	p.implicit(!readOnly.isTrue(), "write to the root file system", readOnly, "")
	return p
}

func (a *analysis) hostPath(volume, mount node) (p powers) {
	mounted := path.Join(volume.at("hostPath", "path").text(), mount.at("subPath").text())
	may := func(access string) power {
		one := power{fact: fact{access + " " + a.quote(mounted), volume.path}}
		for dir := mounted; dir != path.Dir(dir); dir = path.Dir(dir) {
			one.narrows = append(one.narrows, access+" "+a.quote(path.Dir(dir)))
		}
		return one
	}
	reading, writing := may(readsHostPath), may(writesHostPath)
	reading.within = writing.text
	if !mount.at("readOnly").isTrue() {
		p = append(p, writing)
	}
	p = append(p, reading)
	propagation := mount.at("mountPropagation")
	p.explicit(propagation.text() == "Bidirectional", "mount on the host", propagation)
	return p
}

func (a *analysis) capabilities(field node) (p powers) {
	plain := func(name string) string { return strings.TrimPrefix(strings.ToUpper(name), "CAP_") }
	for _, name := range field.at("add").texts() {
		p = append(p, power{
			fact:    fact{hasCapability + " " + plain(a.quote(name)), field.at("add").path},
			narrows: []string{hasCapability + " ALL", privileged},
		})
	}
	var dropped []string
	for _, name := range field.at("drop").texts() {
		dropped = append(dropped, plain(name))
	}
	if slices.Contains(dropped, "ALL") {
		return p
	}
	p.implicit(true, defaultCaps, field, "")
	for _, name := range defaultCapabilities {
		p.implicit(!slices.Contains(dropped, name), hasCapability+" "+name, field, defaultCaps)
	}
	return p
}

// beyond returns the powers that others lack, less those that go without saying.
func (p powers) beyond(others map[string]bool) powers {
	rest := slices.DeleteFunc(slices.Clone(p), func(one power) bool { return others[one.text] })
	has := rest.set()
	return slices.DeleteFunc(rest, func(one power) bool { return has[one.within] })
}

func (p powers) set() map[string]bool {
	has := make(map[string]bool, len(p))
	for _, one := range p {
		has[one.text] = true
	}
	return has
}

func (p powers) String() string {
	var texts []string
	for _, one := range p {
		texts = append(texts, one.text)
	}
	lead := func(text string) string {
		for _, start := range []string{readsHostPath, writesHostPath, hasCapability} {
			if strings.HasPrefix(text, start) {
				return start
			}
		}
		return text
	}
	var parts []string
	for _, same := range groupBy(unique(texts), lead) {
		start := lead(same[0])
		for i := range same {
			same[i] = strings.TrimPrefix(same[i], start)
		}
		parts = append(parts, plural(start, len(same))+strings.Join(same, ","))
	}
	if len(parts) < len(unique(texts)) {
		return strings.Join(parts, "; ")
	}
	return and(parts)
}
