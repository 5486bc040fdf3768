package service

import (
	"time"

	"example.com/numero/api"
	"example.com/numero/fsm"
	"example.com/numero/rule"
)

// convertTime returns the zero time for 0.
func convertTime(unixMilli int64) time.Time {
	if unixMilli == 0 {
		return time.Time{}
	}
	return time.UnixMilli(unixMilli).UTC()
}

// convertValue returns nil for fsm.None.
func convertValue(value int64) *api.Value {
	if value == fsm.None {
		return nil
	}
	return new(api.Value(value))
}

func convertVars(vars []rule.Var) map[string]string {
	if len(vars) == 0 {
		return nil
	}
	texts := make(map[string]string, len(vars))
	for _, variable := range vars {
		texts[variable.Name] = variable.Text
	}
	return texts
}

func convertAttribution(attribution fsm.Attribution) api.Attribution {
	return api.Attribution{Actor: attribution.Actor, Source: attribution.Source}
}

func convertSlice[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for index, item := range items {
		converted[index] = convert(item)
	}
	return converted
}

func getOrDefault[T any](optional *T, defaultValue T) T {
	if optional == nil {
		return defaultValue
	}
	return *optional
}
