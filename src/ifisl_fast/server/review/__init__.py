"""A local page on which a person checks a folder's cut-outs, mends them and accepts them."""
