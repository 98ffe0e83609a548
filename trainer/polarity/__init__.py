"""From stars and labels to the SVM. `fitting` puts the steps together."""
