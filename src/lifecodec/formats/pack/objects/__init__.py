"""The object modes: dictionary shapes, predicted by a match model or else coded as literals."""
