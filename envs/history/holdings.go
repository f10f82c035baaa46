package history

// Holdings returns the units of each leg that make up a position: the price's, and then any hedge's.
// For a change of position they are the units to buy, or if negative to sell.
func (m *Market) Holdings(position int8) []float64 {
	units := []float64{float64(position)}
	if m.Hedge != nil {
		units = append(units, -m.Calibration.Ratio*float64(position))
	}
	return units
}
