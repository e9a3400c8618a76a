package machine

// A Multiplier adds products of small integers into 32-bit lanes, and never saturates on the ranges that it states.
// Each lane of a factor is a word of several terms.
type Multiplier struct {
	Name      string
	Terms     int  // in a word: two of 16 bits, or four of 8
	Words     int  // that one call of AddProducts takes from each factor
	NeedsDots bool // VNNI or SDOT
	// The left factor's terms are from Lowest to Highest, and the right one's within ±Limit.
	Lowest, Highest, Limit int
	// AddProducts adds a's words times row j of b to sums[j]. a comes from LoadFactor, and may be changed.
	AddProducts func(f *Function, sums, a []Vec, b [][]Vec)
}

// limit16 keeps a sum of 512 products within 31 bits.
const limit16 = 2047

var (
	x86Multipliers = []Multiplier{
		{Name: "Int16", Terms: 2, Words: 1, Lowest: -limit16, Highest: limit16, Limit: limit16, AddProducts: addPairs},
		// Seven bits in both factors let four products meet in 16 bits, which spares half the widening.
		{Name: "Int8", Terms: 4, Words: 2, Lowest: 0, Highest: 127, Limit: 64, AddProducts: addQuads},
	}
	vnniMultipliers = []Multiplier{
		{
			Name: "Int16VNNI", Terms: 2, Words: 1, NeedsDots: true,
			Lowest: -limit16, Highest: limit16, Limit: limit16, AddProducts: addByVNNI("VPDPWSSD"),
		},
		{
			Name: "Int8VNNI", Terms: 4, Words: 1, NeedsDots: true,
			Lowest: 0, Highest: 255, Limit: 127, AddProducts: addByVNNI("VPDPBUSD"),
		},
	}
	neonMultipliers = []Multiplier{
		{
			Name: "Int8", Terms: 4, Words: 1, NeedsDots: true,
			Lowest: -128, Highest: 127, Limit: 127, AddProducts: addBySDOT,
		},
	}
)

// addPairs multiplies two vectors before it adds either, which Zen spreads better over its pipes.
func addPairs(f *Function, sums, a []Vec, b [][]Vec) {
	m := f.x86()
	products := append(Several(len(sums)-1, f.NewVec), a[0])
	for j, product := range products {
		m.onThree("VPMADDWD", product, a[0], b[j][0])
	}
	for j, product := range products {
		f.Apply(OpAdd32, sums[j], sums[j], product)
	}
	f.Release(products[:len(sums)-1]...)
}

func addQuads(f *Function, sums, a []Vec, b [][]Vec) {
	m := f.x86()
	ones := make([]uint64, f.Lanes)
	for i := range ones {
		ones[i] = 1<<16 | 1
	}
	first, second := f.NewVec(), f.NewVec()
	for j, sum := range sums {
		m.onThree("VPMADDUBSW", first, a[0], b[j][0])
		m.onThree("VPMADDUBSW", second, a[1], b[j][1])
		m.onThree("VPADDW", first, first, second)
		m.emit("VPMADDWD", m.mem(f.AlignedConstant(ones...)), m.v(first), m.v(first))
		f.Apply(OpAdd32, sum, sum, first)
	}
	f.Release(first, second)
}

func addByVNNI(mnemonic string) func(f *Function, sums, a []Vec, b [][]Vec) {
	return func(f *Function, sums, a []Vec, b [][]Vec) {
		for j, sum := range sums {
			f.x86().onThree(mnemonic, sum, a[0], b[j][0])
		}
	}
}

func addBySDOT(f *Function, sums, a []Vec, b [][]Vec) {
	for j, sum := range sums {
		f.Machine.(neon).dotByElement(sum, b[j][0], a[0])
	}
}

func (f *Function) x86() x86 { return x86{f.file, f.Precision, f.VectorBytes()} }
