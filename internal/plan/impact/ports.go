package impact

import "slices"

// podPorts reports the ports that pods take on their nodes, and those that they newly declare.
func (a *analysis) podPorts() {
	for _, p := range a.pairs {
		var onHost, declared [2][]fact
		for _, s := range sides {
			spec := p.podSpec(s)
			for _, container := range containersOf(spec) {
				for _, port := range container.at("ports").items() {
					number, list := port.at("containerPort"), &declared[s]
					if port.at("hostPort").number(0) > 0 {
						number, list = port.at("hostPort"), &onHost[s]
					} else if spec.at("hostNetwork").isTrue() {
						list = &onHost[s]
					}
					name := portName(number, port.at("protocol"))
					if address := port.at("hostIP").text(); list == &onHost[s] && address != "" && address != "0.0.0.0" {
						name += " on " + address
					}
					*list = append(*list, fact{name, port.path})
				}
			}
		}
		a.compareFacts(p, onHost[before], onHost[after], grave, "opens", "closes", "host port")
		if added := beyond(declared[after], slices.Concat(declared[before], onHost[before])); added != nil && p.updated() {
			a.say(statement{Exposure, minor, "declares", "new " + a.counted("container port", added)}, p, added[0].path)
		}
	}
}
