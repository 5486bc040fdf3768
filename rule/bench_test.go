package rule

import "testing"

var benchFormats = map[string]string{
	"seq": "ORD-{yyyyMMdd}-{seq:6}", "check": "ORD-{yyyyMMdd}-{seq:6}{check:luhn}", "fiscal": "{fy:2}-{fyend:2}/{seq:4}",
	"random": "T-{random:8:alnum}", "uuid": "{uuid}", "variable": "{$customer|ACME-EAST}-{yyyyMMdd}-{seq:3}",
	"spelled date": "{d}/{month:roman}/{year:buddhist}/{seq:4}", "hex": "ORD-{yyyyMMdd}-{seq:6:hex}", "mask": "ORD-{yyyyMMdd}-{seq:AAA001}",
	"creditor reference": "RF{check:rf}{yyyyMMdd}{seq:6}",
}

func eachFormat(b *testing.B, run func(b *testing.B, r *Rule, at Civil, bound []Var)) {
	for name, format := range benchFormats {
		b.Run(name, func(b *testing.B) {
			r := mustCompile(b, newSpec(format, withFiscalMonth(4)))
			bound, err := r.Bind(nil)
			if err != nil {
				b.Fatal(err)
			}
			b.ReportAllocs()
			run(b, r, parseCivil(b, "2024-03-15"), bound)
		})
	}
}

func BenchmarkCompile(b *testing.B) {
	eachFormat(b, func(b *testing.B, r *Rule, _ Civil, _ []Var) {
		for b.Loop() {
			if _, err := Compile(r.spec); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkPrinter(b *testing.B) {
	eachFormat(b, func(b *testing.B, r *Rule, at Civil, bound []Var) {
		for b.Loop() {
			r.NewPrinter(at, bound, testSecret)
		}
	})
}

func BenchmarkAppend(b *testing.B) {
	eachFormat(b, func(b *testing.B, r *Rule, at Civil, bound []Var) {
		p, buffer := r.NewPrinter(at, bound, testSecret), make([]byte, 0, 128)
		for value := int64(0); b.Loop(); value++ {
			p.Append(buffer, value%999999+1)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	eachFormat(b, func(b *testing.B, r *Rule, at Civil, bound []Var) {
		p := r.NewPrinter(at, bound, testSecret)
		text := string(p.Append(nil, 123))
		for b.Loop() {
			if g, err := r.Read(text); err != nil || g.GetValue(testSecret) != 123 {
				b.Fatal(g, err)
			}
		}
	})
}

func BenchmarkCheckSelf(b *testing.B) {
	eachFormat(b, func(b *testing.B, r *Rule, _ Civil, _ []Var) {
		for b.Loop() {
			if err := r.CheckSelf(); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkCheckSelfAtTheLimit(b *testing.B) {
	for name, spec := range hardFormats {
		b.Run(name, func(b *testing.B) {
			r := mustCompile(b, spec)
			b.ReportAllocs()
			for b.Loop() {
				compareRules(r, r, false)
			}
		})
	}
}

func BenchmarkCheckNeighbour(b *testing.B) {
	for name, before := range map[string]string{"prefix": "", "after date": "{yyyy}-", "after variable": "{$customer}-"} {
		b.Run(name, func(b *testing.B) {
			invoices, orders := mustCompile(b, newSpec(before+"INV-{seq:6}")), mustCompile(b, newSpec(before+"ORD-{seq:6}"))
			for b.Loop() {
				if err := invoices.CheckNeighbour(orders); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
