package lockfile

func pyReaders() []reader {
	return []reader{}
}
