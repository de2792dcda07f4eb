"""Our own set, in the manner of VLABench, TaPA and WAH-NL: from a picture and an instruction to skills."""
