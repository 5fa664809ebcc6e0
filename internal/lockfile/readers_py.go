package lockfile

func pyReaders() []reader {
	return []reader{
		{Cargo, readCargo},
		{Bundler, readBundler},
		{Poetry, readPoetry},
		{UV, readUV},
		{PDM, readPDM},
		{Pipenv, readPipenv},
		{Pylock, readPylock},
		{Requirements, readRequirements},
		{GoMod, readGoMod},
		{GoSum, readGoSum},
	}
}
