package lockfile

func jvmReaders() []reader {
	return []reader{}
}
