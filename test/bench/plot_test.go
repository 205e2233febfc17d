package bench

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
)

const left, right, top, bottom = 70.0, 520.0, 50.0, 350.0

var colours = []string{"#0072b2", "#009e73", "#d55e00", "#cc79a7", "#666666"}

// logScale maps low..high onto from..to.
func logScale(low, high, from, to float64) func(float64) float64 {
	return func(value float64) float64 { return from + (to-from)*math.Log(value/low)/math.Log(high/low) }
}

// plot draws each series' median route latency, and the first one's floor, on logarithmic axes.
func plot(all []series) string {
	floor := series{Name: "Floor F: write → watch event"}
	for _, at := range all[0].Points {
		floor.Points = append(floor.Points, point{Routes: at.Routes, Route: at.RouteFloor})
	}
	// More lines than these would hide one another. The table has them all.
	isExtra := func(s series) bool {
		return strings.Contains(s.Name, ",") && !strings.HasSuffix(s.Name, "one hostname")
	}
	all = append(slices.DeleteFunc(slices.Clone(all), isExtra), floor)
	var sizes, times []float64
	for _, series := range all {
		for _, at := range series.Points {
			sizes, times = append(sizes, float64(at.Routes)), append(times, at.Route.Median)
		}
	}
	slices.Sort(sizes)
	low, high := math.Floor(math.Log10(slices.Min(times))), math.Floor(math.Log10(slices.Max(times)))+1
	x := logScale(slices.Min(sizes)/1.4, slices.Max(sizes)*1.4, left, right)
	y := logScale(math.Pow(10, low), math.Pow(10, high), bottom, top)

	var svg strings.Builder
	draw := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	label := func(x, y float64, anchor, colour, text string) {
		draw(`<text x="%.1f" y="%.1f" text-anchor="%s" fill="%s">%s</text>`, x, y, anchor, colour, html.EscapeString(text))
	}
	draw(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 740 400" font-family="sans-serif" font-size="13">`)
	draw(`<rect width="740" height="400" fill="white"/>`)
	label(left, 28, "start", "black", "From the start of a new route's write to its first 200 (median, logarithmic axes)")
	label((left+right)/2, bottom+40, "middle", "black", "Routes")
	for power := low; power <= high; power++ {
		tick := math.Pow(10, power)
		draw(`<path d="M%g %.1fH%g" stroke="#ddd"/>`, left, y(tick), right)
		label(left-8, y(tick)+4, "end", "black", figure(tick, "ms"))
	}
	for _, size := range slices.Compact(sizes) {
		draw(`<path d="M%.1f %gV%g" stroke="#ddd"/>`, x(size), top, bottom)
		label(x(size), bottom+20, "middle", "black", fmt.Sprint(size))
	}
	for i, series := range all {
		colour, dashes, line := colours[i%len(colours)], "none", ""
		if i == len(all)-1 {
			colour, dashes = "#666", "5 4"
		}
		for _, at := range series.Points {
			px, py := x(float64(at.Routes)), y(at.Route.Median)
			line += fmt.Sprintf("%.1f,%.1f ", px, py)
			draw(`<circle cx="%.1f" cy="%.1f" r="3.5" fill="%s"/>`, px, py, colour)
		}
		last := series.Points[len(series.Points)-1]
		label(x(float64(last.Routes))+8, y(last.Route.Median)+4, "start", colour, figure(last.Route.Median, ""))
		stroke := fmt.Sprintf(`fill="none" stroke="%s" stroke-width="2" stroke-dasharray="%s"`, colour, dashes)
		draw(`<polyline points="%s" %s/>`, line, stroke)
		draw(`<path d="M%g %gh20" %s/>`, right+10, top+22*float64(i)+6, stroke)
		label(right+36, top+22*float64(i)+10, "start", colour, series.Name)
	}
	draw(`</svg>`)
	return svg.String()
}
