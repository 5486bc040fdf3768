package rule

import "testing"

func TestShapeMatcherAcceptsTheShapesOfPrintableTexts(t *testing.T) {
	canPrintShape := mustCompile(t, newSpec("发票-{yy}/{seq:3}")).NewShapeMatcher()
	for text, expected := range map[string]bool{
		"发票-27/001": true, "发票-27/1000": true, "AB-27/001": true,
		"发票-27/01": false, "发票-27-001": false, "发票-27/001A": false, "发-27/001": false, "": false,
	} {
		if actual := canPrintShape(GetShape(text)); actual != expected {
			t.Errorf("shape %q of %q: actual %v, expected %v", GetShape(text), text, actual, expected)
		}
	}
}
