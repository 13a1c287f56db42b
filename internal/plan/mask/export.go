package mask

// A Known secret is one that a set has learnt, in a form that can be stored.
type Known struct {
	Text      []byte `json:"text"`
	WholeWord bool   `json:"wholeWord,omitempty"`
	InNames   bool   `json:"inNames,omitempty"`
}

// Export returns all that the set has learnt, in the clear.
func (s *Set) Export() []Known {
	s.mu.RLock()
	defer s.mu.RUnlock()
	var known []Known
	for text, where := range s.needles {
		known = append(known, Known{Text: []byte(text), WholeWord: where.wholeWord, InNames: where.inNames})
	}
	return known
}

// Import learns what another set exported.
func (s *Set) Import(known []Known) {
	for _, secret := range known {
		s.remember(needle{wholeWord: secret.WholeWord, inNames: secret.InNames}, string(secret.Text))
	}
}
