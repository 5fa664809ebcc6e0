package lockfile

func jsReaders() []reader {
	return []reader{{NPM, readNPM}, {Yarn, readYarn}, {PNPM, readPNPM}, {Bun, readBun}, {Pubspec, readPubspec}}
}
