from social import moved

moved.install()
