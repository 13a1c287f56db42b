package plan

import (
	"cmp"
	"encoding/json"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// A Field is a change to one value, or to one field of an object.
type Field struct {
	// Change holds masked values if the field is Sensitive or Generated.
	diff.Change `json:"-"`
	// Source is where a value is set, and Overrides where it was set before that.
	Source    string `json:"source,omitempty"`
	Overrides string `json:"overrides,omitempty"`
	// Drift marks a field that was changed in the cluster, by Manager if known.
	Drift     bool   `json:"drift,omitempty"`
	Manager   string `json:"manager,omitempty"`
	Generated bool   `json:"generated,omitempty"`
	Sensitive bool   `json:"sensitive,omitempty"`
	// List is the list without a key in which the field lies, if a view may show it.
	List *List `json:"-"`
}

type fieldJSON struct {
	Path diff.Path `json:"path"`
	Op   diff.Op   `json:"op"`
	sides
	Masked *sides `json:"masked,omitempty"`
	plainField
}

// plainField is a Field that is encoded by its tags alone.
type plainField Field

// sides holds pointers, to tell a null from a side that does not exist.
type sides struct {
	From *any `json:"from,omitempty"`
	To   *any `json:"to,omitempty"`
}

// MarshalJSON moves masked values out of from and to, where a script could take
// them for real ones.
func (f Field) MarshalJSON() ([]byte, error) {
	out := fieldJSON{Path: f.Path, Op: f.Op, plainField: plainField(f)}
	var values sides
	if f.Op != diff.OpAdd {
		values.From = &f.From
	}
	if f.Op != diff.OpRemove {
		values.To = &f.To
	}
	if f.Sensitive || f.Generated {
		out.Masked = &values
	} else {
		out.sides = values
	}
	return json.Marshal(out)
}

// UnmarshalJSON reads what MarshalJSON writes.
func (f *Field) UnmarshalJSON(data []byte) error {
	var in fieldJSON
	if err := json.Unmarshal(data, &in); err != nil {
		return err
	}
	*f = Field(in.plainField)
	f.Path, f.Op = in.Path, in.Op
	values := cmp.Or(in.Masked, &in.sides)
	if values.From != nil {
		f.From = *values.From
	}
	if values.To != nil {
		f.To = *values.To
	}
	return nil
}
