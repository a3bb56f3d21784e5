"""What must hold before and while fog runs, and making sure of off afterwards."""
