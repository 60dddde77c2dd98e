"""The site's name and logo, the issuing body and the signatory, as the secretary sets them."""
