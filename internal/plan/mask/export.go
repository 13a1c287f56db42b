package mask

// A Known secret is one that a set has learnt, in a form that can be stored.
type Known struct {
	Text []byte `json:"text"`
	// Level says how it was learnt. Without one, Text is a single spelling, and the
	// other fields say where that is hidden.
	Level     certainty `json:"level,omitempty"`
	WholeWord bool      `json:"wholeWord,omitempty"`
	InNames   bool      `json:"inNames,omitempty"`
}

// Export returns all that the set has learnt, in the clear.
func (s *Set) Export() []Known {
	s.mu.RLock()
	defer s.mu.RUnlock()
	var known []Known
	for text, where := range s.spellings.needles {
		known = append(known, Known{Text: []byte(text), WholeWord: where.wholeWord, InNames: where.inNames})
	}
	for learnt := range s.learnt {
		known = append(known, Known{Text: []byte(learnt.text), Level: learnt.level})
	}
	return known
}

// Import learns what another set exported.
func (s *Set) Import(known []Known) {
	for _, secret := range known {
		s.learn(string(secret.Text), secret.Level)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, secret := range known {
		if secret.Level == public {
			s.spellings.add(string(secret.Text), needle{wholeWord: secret.WholeWord, inNames: secret.InNames})
		}
	}
}
