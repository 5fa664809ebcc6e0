package library

// example is a labelled vector. cost is the price of getting it wrong.
type example struct {
	features []feature
	positive bool
	cost     float64
}

// epochs is where more passes no longer changed the cross-validated result.
const epochs = 10

// fit trains a linear support vector machine with squared hinge loss, by
// coordinate descent on the dual problem. It needs only the operations that
// IEEE 754 rounds exactly, and each product is converted before it is added,
// which forbids the compiler to fuse the two: every processor gets the same bits.
func fit(examples []example, rarity []byte) []float64 {
	value := func(f feature) int64 { return f.weight() * int64(rarity[f.bucket()]) }
	weights := make([]float64, buckets)
	duals := make([]float64, len(examples))
	scales := make([][2]float64, len(examples))
	split := make([][2]part, len(examples))
	order := make([]int, len(examples))
	for i, e := range examples {
		split[i] = partsOf(e.features)
		for p, part := range split[i] {
			var squares int64
			for _, f := range part.features {
				squares += value(f) * value(f)
			}
			scales[i][p] = part.scale(squares)
		}
		order[i] = i
	}
	const squaredLength = 1 + topicLength*topicLength + biasValue*biasValue
	state := uint64(1)
	for range epochs {
		shuffle(order, &state)
		for _, i := range order {
			e, sign := examples[i], -1.0
			if e.positive {
				sign = 1
			}
			parts := &split[i]
			score := float64(weights[biasBucket] * biasValue)
			for p, part := range parts {
				dot := 0.0
				for _, f := range part.features {
					dot += float64(weights[f.bucket()] * float64(value(f)))
				}
				score += float64(dot * scales[i][p])
			}
			slack := 0.5 / e.cost
			gradient := float64(sign*score) - 1 + float64(slack*duals[i])
			dual := max(duals[i]-gradient/(squaredLength+slack), 0)
			if dual == duals[i] {
				continue
			}
			step := float64((dual - duals[i]) * sign)
			duals[i] = dual
			weights[biasBucket] += float64(step * biasValue)
			for p, part := range parts {
				scaled := float64(step * scales[i][p])
				for _, f := range part.features {
					weights[f.bucket()] += float64(scaled * float64(value(f)))
				}
			}
		}
	}
	return weights
}

// shuffle has its own generator, since the stored bytes depend on the order.
func shuffle(order []int, state *uint64) {
	for i := len(order) - 1; i > 0; i-- {
		*state = *state*6364136223846793005 + 1442695040888963407
		j := int(*state >> 33 % uint64(i+1))
		order[i], order[j] = order[j], order[i]
	}
}

// rarityOf is the inverse document frequency, 1 + log2(texts/count), in eighths.
func rarityOf(count, texts int) byte {
	const shift = 8
	return byte(8 + eighthsOfLog2(uint64(texts+1)<<shift/uint64(count+1)) - 8*shift)
}
