package plan

// planNotes adds the authors' notes. Those of a local chart are the user's own, and may quote a secret.
func (b *builder) planNotes() {
	if c := b.Chart; b.ChartNotes != nil && c.FromName == "" && c.From != "" && c.From != c.To {
		for _, note := range b.ChartNotes().Between(c.From, c.To) {
			note.Heading, note.Text = b.secrets.Name(note.Heading), b.secrets.Name(note.Text)
			b.out.UpgradeNotes = append(b.out.UpgradeNotes, note)
		}
	}
}
