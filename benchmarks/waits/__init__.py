"""What a user waits for, through each interface and beside a peer or a floor."""
