package lockfile

func jsReaders() []reader {
	return []reader{{NPM, readNPM}}
}
